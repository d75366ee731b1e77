r"""Whether what follows a stability's letter is its sample size.

A bracket may be a factor, as in ``\alpha(T+1)``, and a subscript a label, as in ``\beta_{loo}``.
"""

from collections.abc import Collection
from typing import Literal

import sympy as sp

from symbound.parsing.checked_arithmetic import RESERVED
from symbound.parsing.spellings import as_letter, greek_name, split_name
from symbound.renaming import catalogue_name, in_force
from symbound.symbols import declaration, domain_of

Reading = Literal["size", "other", "either"]

# The catalogue's sample sizes, and the letters that papers use for one.
SIZES = frozenset({"m", "p", "k", "draws", "m_full", "n", "N", "ell", "l", "i", "j"})


def is_size(name: sp.Symbol) -> bool:
    return name.is_Dummy or name.name in SIZES or split_name(name.name)[0] in SIZES


def _grows(term: sp.Expr) -> bool:
    """Whether a sample size is among the factors above the line."""
    bases = (x.as_base_exp() for x in sp.Mul.make_args(term))
    return any(is_size(x) for base, up in bases if not up.is_negative for x in base.free_symbols)


def _is_shifted_letter(expr: sp.Expr) -> bool:
    """Whether this is like ``s - 1``, where s may be a size. A Greek letter, c or L is none."""
    shift, rest = expr.as_coeff_Add()
    if not (shift.is_Integer and rest.is_Symbol) or declaration(rest.name):
        return False
    stem = split_name(rest.name)[0]
    return stem not in ("c", "C", "L") and not greek_name(stem)


def may_be_factor(bracket: sp.Expr) -> bool:
    """Whether even in plain text, where a bracket makes a call, this one looks like a factor."""
    is_sum = bracket.is_Add and bracket.free_symbols
    return bool(is_sum and not any(map(_grows, bracket.args)) and not _is_shifted_letter(bracket))


def bracket_in_a_paper(bracket: sp.Expr, is_raised: bool) -> Reading:
    """A paper puts the size in a subscript, so a bracket is one only if it plainly looks it."""
    if may_be_factor(bracket) or (is_raised and isinstance(bracket, sp.log)):
        return "other"
    if bracket.is_Symbol or bracket.is_Rational:
        return "size"
    kept = [term for term in sp.Add.make_args(bracket) if not term.could_extract_minus_sign()]
    return "size" if len(kept) == 1 and _grows(kept[0]) and not kept[0].has(sp.log) else "either"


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
