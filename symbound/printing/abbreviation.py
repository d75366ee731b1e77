"""Letters for the long parts of formulas, so that output can say "..., where S = ..."."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import count
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound.expressions import BaggingSum
from symbound.expressions.nodes import PowerSum
from symbound.parsing.spellings import split_name
from symbound.printing.latex import to_latex
from symbound.renaming import in_force, users_name

Definitions = list[tuple[sp.Symbol, sp.Expr]]

# Lengths count symbols, numbers and named functions.
_SHORT_FORMULA = 18
_LONG_PART = 10
_LONG_CALL = 7  # a max or a ceiling is a quantity of its own, so is named sooner
_SUM_LENGTH = 8
_MANY_FORMULAS = 5  # a bracket that recurs within each of so many is named, though it be short
_MANY_TIMES = 5  # and so is one that stands so often in one formula
_LETTERS = "UVXYZACGJLN"  # none means anything in the catalogue's statements; S is for a sum
_STAND_IN = sp.Symbol("W", positive=True)
_CHOICES = (sp.Min, sp.Max, sp.floor, sp.ceiling)
_SUMS = (BaggingSum, PowerSum, sp.Sum)


def abbreviate(expr: sp.Basic, *, avoid: Iterable[str] = ()) -> tuple[sp.Basic, Definitions]:
    """A shorter formula, and the definitions of its new letters."""
    (short,), definitions = abbreviate_all([expr], avoid=avoid)
    return short, definitions


def abbreviate_all(
    exprs: Iterable[sp.Basic],
    *,
    avoid: Iterable[str] = (),
    fits: Callable[[sp.Expr], bool] | None = None,
    defined: Iterable[tuple[sp.Symbol, sp.Expr]] = (),
) -> tuple[list[sp.Basic], Definitions]:
    """Shorter formulas that share one list of definitions, each using only earlier letters.

    No new letter is in the formulas or in ``avoid``. With ``fits``, parts are also named until
    every term passes that test, so that lines need only break between terms. ``defined`` continues
    an earlier list.
    """
    formulas, earlier = list(exprs), dict(defined)
    size, letters = len(formulas), list(earlier)
    formulas += earlier.values()
    taken: set[str] = set()
    while True:
        if (part := _repeated(formulas)) is not None:
            factor = _companions(part, formulas) if isinstance(part, _SUMS) else sp.S.One
        elif fits and (part := _overlong(formulas, fits)) is not None:
            factor = sp.S.One
        else:
            break
        taken = taken or _stems([*formulas, *letters], avoid)
        letters.append(_letter(part, taken))
        taken.add(letters[-1].name)
        formulas = [_replaced(each, part, letters[-1] / factor) for each in formulas]
        formulas.append(factor * part)
    return formulas[:size], _in_order(dict(zip(letters, formulas[size:], strict=True)))


def with_letters(expr: sp.Basic, definitions: Definitions) -> sp.Basic:
    """The formula with these letters wherever their meanings stand."""
    for letter, meaning in definitions:
        expr = _replaced(expr, meaning, letter)
    return expr


def needed(definitions: Definitions, exprs: Iterable[sp.Basic]) -> Definitions:
    """The definitions that these formulas use, directly or through another."""
    used = set().union(*(expr.atoms(sp.Symbol) for expr in exprs))
    for letter, meaning in reversed(definitions):
        if letter in used:
            used |= meaning.atoms(sp.Symbol)
    return [pair for pair in definitions if pair[0] in used]


def _repeated(formulas: list[sp.Basic]) -> sp.Expr | None:
    """A sum that recurs, or else the longest part that recurs within one long formula."""
    counts = [Counter(_parts(each)) for each in formulas if _length(each) > _SHORT_FORMULA]
    everywhere = Counter(part for each in formulas for part in _parts(each))
    sums = [x for each in counts for x in each if isinstance(x, _SUMS) and everywhere[x] > 1]
    long = [x for each in counts for x, n in each.items() if n > 1 and _is_long(x)]
    spread = Counter(x for each in counts for x, n in each.items() if n > 1 and x.is_Add)
    long += [x for x, n in spread.items() if n >= _MANY_FORMULAS and _length(x) > 4]
    often = (x for each in counts for x, n in each.items() if n >= _MANY_TIMES)
    long += [x for x in often if x.is_Add and _length(x) > 4]
    return max(sums or long, key=_length, default=None)


def _is_long(part: sp.Expr) -> bool:
    return _length(part) >= (_LONG_CALL if isinstance(part, _CHOICES) else _LONG_PART)


def _companions(total: sp.Expr, formulas: list[sp.Basic]) -> sp.Expr:
    """The constants that multiply a sum wherever it stands. With them it is a stability."""
    nodes = [node for each in formulas for node in (each, *_parts(each))]
    products = [node.as_powers_dict() for node in nodes if node.is_Mul]
    products = [powers for powers in products if total in powers]
    if len(products) != nodes.count(total) or any(not x[total].is_Integer for x in products):
        return sp.S.One
    constants = (x for x in products[0] if x.is_Symbol and x.is_positive and not total.has(x))
    return sp.Mul(*(x for x in constants if all(each.get(x) == each[total] for each in products)))


def _overlong(formulas: list[sp.Basic], fits: Callable[[sp.Expr], bool]) -> sp.Expr | None:
    """The part to take out of a term that does not fit.

    A bracketed sum is preferred, since its definition can break over lines. Of those whose removal
    makes the term fit, take the most frequent, and then the shortest.
    """
    sides = (side for each in formulas for side in (each.args if each.is_Relational else [each]))
    for term in (term for side in sides for term in sp.Add.make_args(side)):
        if not fits(term) and (parts := [part for part in _parts(term) if _length(part) > 3]):
            brackets = [x for x in parts if x.is_Add and 3 * _length(x) > _length(term)]
            inner = [x for x in parts if x.is_Add and 5 * _length(x) > _length(term)]
            if enough := [x for x in inner if fits(_replaced(term, x, _STAND_IN))]:
                counts = Counter(part for each in formulas for part in _parts(each))
                return max(enough, key=lambda part: (counts[part], -_length(part)))
            return max(brackets or parts, key=_length)
    return None


def _parts(expr: sp.Basic) -> Iterator[sp.Expr]:
    """The compound parts that mean the same anywhere, which leaves out the inside of a sum."""
    if not isinstance(expr, _SUMS):
        for part in expr.point if isinstance(expr, sp.Subs) else expr.args:
            if part.args and isinstance(part, sp.Expr):
                yield part
            yield from _parts(part)


@lru_cache(maxsize=4096)
def _length(expr: sp.Basic) -> int:
    own = (
        _SUM_LENGTH if isinstance(expr, _SUMS) else not (expr.is_Add or expr.is_Mul or expr.is_Pow)
    )
    return own + sum(map(_length, expr.args))


def _replaced(expr: sp.Basic, part: sp.Expr, letter: sp.Expr) -> sp.Basic:
    if expr == part:
        return letter
    if isinstance(expr, _SUMS) or _length(expr) < _length(part):
        return expr
    args = tuple(_replaced(each, part, letter) for each in expr.args)
    if args == expr.args:
        return expr
    # Min, Max and relations would try afresh to compare their arguments, which is slow.
    is_held = isinstance(expr, _CHOICES) or expr.is_Relational
    return expr.func(*args, evaluate=False) if is_held else expr.func(*args)


def _stems(formulas: list[sp.Basic], avoid: Iterable[str]) -> set[str]:
    """The names in use, and the letters that they start with in text or in LaTeX."""
    names = {x.name for each in formulas for x in each.atoms(sp.Symbol, AppliedUndef)}.union(avoid)
    printed = {to_latex(sp.Symbol(name))[0] for name in names}
    names |= {*map(users_name, names), *in_force().letters, *in_force().names}
    return names | printed | {split_name(name)[0] for name in names}


def _letter(part: sp.Expr, taken: set[str]) -> sp.Symbol:
    plain = "S" * isinstance(part, _SUMS) + _LETTERS
    names = (f"{letter}{number or ''}" for number in count() for letter in plain)
    # The printers gather roots only where they know the sign.
    sign: dict[str, Any] = {"positive": True} if part.is_positive else {}
    return sp.Symbol(next(name for name in names if name not in taken), **sign)


def _in_order(meanings: dict[sp.Symbol, sp.Expr]) -> Definitions:
    ordered: dict[sp.Symbol, sp.Expr] = {}
    while waiting := [letter for letter in meanings if letter not in ordered]:
        letter = next(x for x in waiting if meanings[x].atoms(sp.Symbol).isdisjoint(waiting))
        ordered[letter] = meanings[letter]
    return list(ordered.items())
