r"""Whether what follows a stability's letter is its sample size.

A bracket may be a factor, as in ``\alpha(T+1)``, and a subscript a label, as in ``\beta_{loo}``.
"""

from collections.abc import Callable, Collection
from typing import Literal

import sympy as sp

from symbound.parsing.checked_arithmetic import RESERVED
from symbound.parsing.spellings import as_letter, greek_name, split_name
from symbound.renaming import catalogue_name, in_force
from symbound.symbols import declaration, domain_of, k, p

Reading = Literal["size", "other", "either"]

# The catalogue's sample sizes, and the letters that papers use for one.
SIZES = frozenset({"m", "p", "k", "draws", "m_full", "n", "N", "ell", "l", "i", "j"})


def is_size(name: sp.Symbol) -> bool:
    return name.is_Dummy or name.name in SIZES or split_name(name.name)[0] in SIZES


def _may_count(name: sp.Symbol) -> bool:
    """Whether a letter could be a size, as T and s could. A Greek letter, c or L could not."""
    if is_size(name) or declaration(name.name):
        return is_size(name) or domain_of(name.name).integer
    stem = split_name(name.name)[0]
    return stem not in ("c", "C", "L") and not greek_name(stem)


def _grows(term: sp.Expr, counts: Callable[[sp.Symbol], bool]) -> bool:
    """Whether a size is among the factors above the line."""
    bases = (x.as_base_exp() for x in sp.Mul.make_args(term))
    return any(counts(x) for base, up in bases if not up.is_negative for x in base.free_symbols)


def _is_plain_size(expr: sp.Expr, counts: Callable[[sp.Symbol], bool] = is_size) -> bool:
    """A size's letter or m/p, which may be times a number, rounded, or less something."""
    if expr.is_Add:
        kept = [term for term in expr.args if not term.could_extract_minus_sign()]
        return len(kept) == 1 and _is_plain_size(kept[0], counts)
    if isinstance(expr, sp.floor | sp.ceiling):
        return _is_plain_size(expr.args[0], counts)
    rest = sp.Mul(*(x for x in sp.Mul.make_args(expr) if not x.is_number))
    if rest != expr:
        return _is_plain_size(rest, counts)
    whole, parts = sp.fraction(expr)
    return (
        whole.is_Symbol
        and counts(whole)
        and (parts == 1 or (parts in (p, k) and whole not in (p, k)))
    )


def may_be_factor(bracket: sp.Expr, letter: str) -> bool:
    """Whether this is a sum with no size above the line, such as ``1 - c``.

    The letter alpha is often a step size, so after it T is taken for a number of steps.
    """
    if not (bracket.is_Add and bracket.free_symbols):
        return False
    shift, rest = bracket.as_coeff_Add()
    is_shifted = shift.is_Integer and rest.is_Symbol and not declaration(rest.name)  # as s - 1 is
    counts = is_size if letter == "alpha" and not is_shifted else _may_count
    return not any(
        _grows(term, is_size if term.could_extract_minus_sign() else counts)
        for term in bracket.args
    )


def may_be_size(bracket: sp.Expr, letter: str) -> bool:
    """Whether anyone could take this bracket for a size, as they could ``T + 1``."""
    is_like_one = _is_plain_size(bracket.as_coeff_Add()[1], _may_count)
    return is_like_one and not may_be_factor(bracket, letter)


def bracket_in_a_paper(bracket: sp.Expr, letter: str, is_raised: bool, is_below: bool) -> Reading:
    """A paper puts the size in a subscript, so a bracket is one only if it plainly looks it."""
    is_alpha = letter == "alpha"
    if (is_alpha and may_be_factor(bracket, letter)) or (is_raised and isinstance(bracket, sp.log)):
        return "other"
    if bracket.is_Integer or (bracket.is_Symbol and not is_alpha and _may_count(bracket)):
        return "size"
    # Here a factor needs its brackets, and the letter is more often a step size or a curvature.
    is_needed = bracket.is_Add and (is_alpha or is_below)
    is_needed |= is_raised and len(bracket.free_symbols) > 1
    return "size" if _is_plain_size(bracket) and not is_needed else "either"


def word_in_a_subscript(word: str, indices: Collection[str], may_multiply: bool) -> Reading:
    """``mp`` is a size where letters multiply, ``loo`` is a label, and ``cn`` may be either."""
    stem, name = split_name(word)[0], catalogue_name(word)
    is_named = word in indices or word in in_force().names or name in SIZES
    if as_letter(stem) or is_named or domain_of(name).integer:
        return "size"
    if stem in RESERVED:
        return "other"
    letters = ["m" if x in indices else catalogue_name(x) for x in stem]
    sizes = [x for x in letters if x in ("m", "p", "k", "n")]
    are_known = len(set(stem)) == len(stem) and all(x in sizes or declaration(x) for x in letters)
    if are_known or (len(stem) == 2 and "m" in sizes):
        return "size" if may_multiply else "either"
    return "either" if len(stem) == 2 and sizes else "other"
