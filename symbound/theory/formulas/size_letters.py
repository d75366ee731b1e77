"""A letter such as n, which most papers use for the sample size, but which here is a constant.

Taken for a constant, ``1/n`` is a stability that no bag makes larger, which gives a false bound.
"""

from collections.abc import Collection, Iterable

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound import numerics
from symbound.errors import InputError
from symbound.expressions import names_in
from symbound.parsing.sample_sizes import SIZES
from symbound.parsing.spellings import split_name
from symbound.renaming import in_force, users_name
from symbound.symbols import STABILITIES, declaration, m, symbol
from symbound.theory.prose import inline

_USUAL = ("m", "n", "N", "ell", "l")  # with any subscript, as in n_train
_SAMPLES = ("S", "D", "Scal", "Dcal")  # as in 1/|S|


def size_letters(names: Iterable[str], stems: Collection[str] = _USUAL) -> list[str]:
    """Those of these names that the user may mean as the sample size."""

    def is_doubtful(name: str) -> bool:
        # What the user has declared is deliberate, but a pasted formula may still have EEP05's m.
        is_known = declaration(name) or name in in_force().letters or name == "m_full"
        written = users_name(name)
        return (
            written == "m"
            if is_known
            else split_name(written)[0] in stems or name == users_name("m")
        )

    return sorted(name for name in names if name != "m" and is_doubtful(name))


def size_letter_of(stability: sp.Expr) -> str | None:
    """The letter that a stability falls with, if the sample size is not in it."""
    if not (letters := size_letters(names_in(stability), _USUAL + _SAMPLES)):
        return None
    # A pasted gamma or alpha is read as gamma(m), but that m is none of the user's writing.
    stability = stability.xreplace({x(m): sp.Dummy(positive=True) for x in STABILITIES.values()})
    if "m" in names_in(stability):
        return None
    return next((x for x in letters if numerics.monotonicity(stability, symbol(x)) != 1), None)


def mistaken_stability(letter: str, stability: sp.Expr, origin: str = "") -> InputError:
    what = f"{origin}: " * bool(origin) + f"the stability {inline(stability)}"
    return mistaken_size(letter, what, "use another letter")


def mistaken_size(letter: str, what: str, otherwise: str) -> InputError:
    """The refusal, with both readings."""
    written = users_name(letter)
    declare = f', or declare it with Notation(m="{written}") or --notation m={written}'
    return InputError(
        f"{what} has `{letter}` but no `m`, so `{letter}` could be the sample size or a constant. "
        f"For the sample size, write `m`{declare * (users_name('m') == 'm')}. "
        f"For a constant, {otherwise}"
    )


def require_no_schedule(name: str, value: sp.Expr, exprs: Iterable[sp.Expr]) -> None:
    """Refuse a value that varies for ``alpha_t`` in a sum over t, which is likely a step size.

    Its m would become t. A stability is also known only from the size 1 on.
    """
    for total in (each for expr in exprs for each in expr.atoms(sp.Sum)):
        sizes = sp.Tuple(*(x.args[0] for x in total.atoms(AppliedUndef) if x.name == name))
        for index, first, last in (each for each in total.limits if sizes.has(each[0])):
            is_size = {index.name, *names_in(last)} <= SIZES and first.is_positive
            letters = set(map(users_name, names_in(value)))
            if index.name in letters or (users_name("m") in letters and not is_size):
                raise InputError(
                    f"`{name}` under the index {index.name} could be a step size, or a stability "
                    f"on {index.name} points. Bind it to a constant, or write its formula in "
                    f"{index.name} inside the sum"
                )
