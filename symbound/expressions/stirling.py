"""Stirling numbers, and the limit on exact counting that they share with the bootstrap's law."""

from math import log2

from symbound.errors import LimitError
from symbound.progress import working

MAX_BITS = 2_000_000  # in m**n
MAX_ENTRY_WORK = 14_000_000_000  # m = n = 30,000
_SLOW_ENTRY_WORK = 10_000_000_000


def stirling(n: int, k: int) -> int:
    """The number of partitions of n things into k parts, for n >= 1."""
    from flint import fmpz

    if not 1 < k < n:
        return int(k in (1, n))
    check_entry(k, n, k)
    with working("Counting partitions", slow=work_of(k, n, k) > _SLOW_ENTRY_WORK):
        return int(fmpz.stirling_s2(n, k))


def check_entry(m: int, n: int, k: int) -> None:
    """Refuse to count the ways for n draws from m points to reach k, if that would be slow."""
    if work_of(m, n, k) > MAX_ENTRY_WORK:
        remedy = "for floating point, pass exact=False or use probabilities()"
        raise too_large("value", 30_000, remedy)


def too_large(what: str, most: int, remedy: str) -> LimitError:
    gist = f"the exact {what} is too large (the limit is about m = draws = {most:,})"
    return LimitError(f"{gist}; {remedy}", gist=gist)


def work_of(m: int, n: int, terms: int) -> float:
    """The number of terms times the bits in each, which are those of ``m**n``."""
    bits = min(n, MAX_BITS + 1) * log2(m)
    return float("inf") if bits > MAX_BITS else terms * bits
