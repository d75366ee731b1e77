"""The law of d in integers: numerators over ``m**n``, the number of sequences of draws."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from symbound.expressions.stirling import check_entry, stirling, too_large, work_of
from symbound.progress import track, working

if TYPE_CHECKING:
    from flint import fmpz

MAX_ROW_LENGTH = 10**7
MAX_ROW_WORK = 1_400_000_000  # m = n = 10,000
_SLOW_ROW_WORK = 200_000_000


def counts(m: int, n: int) -> list[int]:
    """For each k from 0 to m, the number of sequences with k distinct points."""
    from flint import fmpz, fmpz_poly

    top = min(m, n)
    work = work_of(m, n, top)
    if work > MAX_ROW_WORK or m > MAX_ROW_LENGTH:
        remedy = "use the floating-point probabilities() or log_probabilities()"
        raise too_large("row", 10_000, remedy)
    with working("Counting the exact law", slow=work > _SLOW_ROW_WORK):
        # Inclusion and exclusion, for draws from `top` points, is one Taylor shift:
        # sum of count(k) * z**(top - k) = sum of C(top, j) * j**n * (z - 1)**(top - j).
        within = [ways * fmpz(j) ** n for j, ways in enumerate(_binomials(top, top))]
        shifted = fmpz_poly(within[::-1])(fmpz_poly([-1, 1]))
        row = [shifted[top - k] for k in range(top + 1)]
        if m > top:
            choices = zip(row, _binomials(top, top), _binomials(m, top), strict=True)
            row = [entry // old * new for entry, old, new in choices]
        return [int(entry) for entry in row] + [0] * (m - top)


def count(m: int, n: int, k: int) -> int:
    """The number of sequences with exactly k distinct points."""
    from flint import fmpz

    if not 1 <= k <= min(m, n):
        return 0
    check_entry(m, n, k)
    return int(fmpz(m - k + 1).rising(k) * stirling(n, k))


def count_at_most(m: int, n: int, k: int) -> int:
    """The number of sequences with at most k distinct points, for 0 <= k < m."""
    from flint import fmpz

    check_entry(m, n, k)
    # The sum of (-1)**(k - j) * C(m, j) * C(m - j - 1, k - j) * j**n.
    weight, total = fmpz(m - k).rising(k) // fmpz.fac_ui(k), fmpz(0)
    for j in track(range(1, k + 1), "Summing the exact law"):
        weight = weight * ((m - j + 1) * (k - j + 1)) // (j * (m - j))
        total = weight * fmpz(j) ** n - total
    return int(total)


def _binomials(m: int, top: int) -> Iterator["fmpz"]:
    from flint import fmpz

    ways = fmpz(1)
    for j in range(top + 1):
        yield ways
        ways = ways * (m - j) // (j + 1)
