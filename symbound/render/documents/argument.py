"""The algebra from the theorems to a formula, as words and records of relations.

The search keeps each step's result alone. So each theorem is applied again here to the earlier
steps, and a step that does not come out the same is refused.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound.bootstrap.sums.closed_forms import close_sums, outermost_sums
from symbound.errors import InputError, UndecidedError
from symbound.expressions import BaggingSum, Rule, names_in, substitute
from symbound.literature.citing import OCR_ONLY
from symbound.printing.escaping import escape_latex
from symbound.render.documents.equation import sign_of, stated
from symbound.render.documents.hypotheses import OF_THE_BAGS, kind_of, subject
from symbound.render.explanation import fixes_the_seed
from symbound.render.markup import Tex, capitalised
from symbound.render.typesetter import Display, Inline, Part, Prose, joined, size_letter
from symbound.symbols import STABILITIES, gamma, m, symbol
from symbound.theory.derived import Result
from symbound.theory.facts.chains import Chain, Step, matches
from symbound.theory.facts.claims import Claim, Gap, Tail
from symbound.theory.facts.fact import Base, Fact, is_placeholder, pattern_of
from symbound.theory.facts.properties import Lipschitz
from symbound.theory.facts.stability import Stability
from symbound.theory.formulas.formula import Formula
from symbound.theory.formulas.resolution import (
    expressions_of,
    fresh_name,
    integer_names,
    reachable,
    setting,
    takes_fractional_size,
)
from symbound.theory.prose import inline, listed
from symbound.theory.search.theorem import Theorem
from symbound.theory.source import citation_key
from symbound.theory.tags import ANY, Of, Status

Uses = dict[sp.Expr, tuple[sp.Expr, Step]]  # each placeholder's value, and the step that gave it
DISTINCT = "`d(r)` is the number of distinct points in a bag"
_SEED_FIXED = (
    "Hold the seed of {} fixed, if it has one, so that it is deterministic; what follows holds for "
    "each seed. "
)
_SETTINGS = "set `"  # how the remark starts that lists a formula's bindings


def cite(theorem: Theorem, qualified: bool = True) -> Tex:
    place, _, qualifier = (theorem.location or theorem.known_as).partition(", for ")
    place = escape_latex(place).replace("eq. ", "eq.~")
    command = rf"\cite{f'[{place}]' * bool(place)}{{{citation_key(theorem.source)}}}"
    return Tex(command + f" for {escape_latex(qualifier)}" * bool(qualifier and qualified))


def _departure(theorem: Theorem) -> str:
    """The end of a sentence: that the theorem is corrected or adapted, and how."""
    departures = theorem.departures
    kinds = dict.fromkeys("corrected" if each.erratum else "adapted" for each in departures)
    copy = " (from a transcription)" * (theorem.consulted == OCR_ONLY)
    return f"{listed(kinds)}{copy}: {'; '.join(each.clause for each in departures)}. "


def bagging_sum_of(formula: Formula) -> BaggingSum | None:
    """The sum that the formula is the value of, if ``bagging_sum`` made it."""
    remarks = (step.remark for step in own_steps(formula))
    is_rewritten = all(x.startswith(_SETTINGS) or "the bagging sum" in x for x in remarks)
    if formula.origin != "the bagging sum" or "gamma" not in formula.all_names or not is_rewritten:
        return None
    index = sp.Dummy("j", integer=True, positive=True)
    return BaggingSum(
        gamma(index), index, m, symbol("draws") if "draws" in formula.all_names else m
    )


def own_steps(formula: Formula) -> list[Step]:
    """The steps to the general form, without those of the results that are bound to its names."""
    general = formula.general
    steps = general.steps
    foreign = [x for each in general.carried.values() for x in each.steps]
    kept = steps[: bool(general.entry)]
    return [*kept, *(x for x in steps[len(kept) :] if not any(x is y for y in foreign))]


def is_only_bound(formula: Formula) -> bool:
    """Whether nothing was done to what its theorems state, but to give its names values."""
    return all(step.fact or step.remark.startswith(_SETTINGS) for step in own_steps(formula))


class Argument:
    """The proof, in ``prose``. It refers to the formula's own statement as ``goal``."""

    def __init__(self, formula: Formula, goal: Part = "the claim") -> None:
        self.formula, self.steps = formula, own_steps(formula)
        self.total = bagging_sum_of(formula)
        self.size = size_letter("i")
        self.prose: Prose = []
        self.reached = Display((formula.general.expr,))  # the latest line, whether or not shown
        self._doing: list[Prose] = []  # what gives that line, if it has not been shown
        self._uses: dict[Step, Uses] = {}
        self._defined: dict[Any, sp.Expr] = {}
        self._last: Step | None = None
        self._quoted: Theorem | None = None  # the theorem that is the whole claim
        self._start()
        self._has_sum = self._value.has(BaggingSum)
        calls = sp.Tuple(self._value, formula.general.expr).atoms(AppliedUndef)
        self._at_other_sizes = {each.name for each in calls if each.args != (m,)}
        self._remarks()
        self._bind(formula)
        self._doing += [["simplifying"]] * (self._value != formula.expr)
        if self._doing:
            self._conclude([" ", goal])
        self.prose = self.prose or ["There is nothing to substitute. "]
        self._explain_sums()
        self._attribute()

    @property
    def _value(self) -> sp.Expr:
        return self.reached.forms[-1]

    # --- The course of the proof ---

    def _start(self) -> None:
        formula, entry = self.formula, self.formula.entry
        if entry and entry.premises:
            self.reached = Display.of(entry.term if entry.statement is None else entry.statement)
            if formula.expr == entry.term and not (formula.bindings or self.steps[1:]):
                end = ". " if entry.is_as_printed else f", {_departure(entry)}"
                self.prose, self._quoted = ["This is ", cite(entry), end], entry
            else:
                self.prose += ["By ", cite(entry), ",", self.reached, ". "]
            self.prose[:0] = [_SEED_FIXED.format(subject(0))] * fixes_the_seed(self.steps[0])
        elif entry:
            raise InputError(f"{entry.id} is a definition, which has no proof; use equation()")
        elif isinstance(formula, Result):
            self._chain(formula)
        elif self.total:
            self.reached = Display((self.total, self.total), ("==",))
        else:
            made = "algebra made this formula" if formula.operands else "no theorem states this"
            raise InputError(
                f"{made}, so it has no proof. Ask that of a bound, a stability, a theorem or a "
                "bagging sum, or use equation() or explain()"
            )
        lemmas = formula.carried.values()
        known = {entry, *(x.theorem for x in self.steps if x in self._uses or not x.fact)}
        known.update(*(each.theorems for each in lemmas))
        conversions: list[Prose] = [[cite(x)] for x in formula.theorems if x not in known]
        if conversions:
            self.prose += ["The premises are met by way of ", *joined(conversions), ". "]

    def _chain(self, formula: Result) -> None:
        ends = (
            position
            for position, step in enumerate(self.steps, start=1)
            if isinstance(step.fact, Gap | Stability) and not step.depth
            if (step.theorem.id if step.theorem else "") == formula.id
        )
        chain = self.steps[: next(ends)]
        for position, step in enumerate(chain):
            if step.theorem and not step.remark:
                self._uses[step] = _applied(step, chain[:position])
        for step in chain:
            assert step.fact is not None
            if step.remark:
                self._show()
                self.prose += [f"So, {step.remark},", self._statement(step.fact), ". "]
            elif step.theorem:
                self._step(step, step.theorem, step.fact)
            elif isinstance(step.fact, OF_THE_BAGS):
                self.prose += [capitalised(self._subject(step)), *self._has(step), ". "]
            if isinstance(step.fact, Claim) or step is chain[-1]:
                self.reached = self._statement(step.fact)
        if not formula.id:
            self.prose.append("This holds by assumption. ")

    def _remarks(self) -> None:
        """What was done to the theorem's statement, such as taking a union bound."""
        general = self.formula.general
        remarks = [step.remark for step in self.steps if not (step.fact or step.theorem)]
        if remarks and remarks[0].startswith(_SETTINGS):
            self._bind(general)
        if said := [each for each in remarks if not each.startswith(_SETTINGS)]:
            self._show()
            shape = {Status.UPPER: "concave", Status.LOWER: "convex"}.get(general.status)
            why = f", as its terms are {shape} in the number of distinct points"
            self.prose.append(f"Now {'; then '.join(said)}{why * bool(self.total and shape)}. ")
            self._doing, self.reached = [["this"]], self.claim(general)

    def _bind(self, formula: Formula) -> None:
        """Put in the stabilities one by one, then all else, closing the sums on the way."""
        settings = self.settings(formula, names_in(self._value))
        for _ in STABILITIES:
            for name in sorted(names_in(self._value) & STABILITIES.keys() & settings.keys()):
                equation = settings.pop(name)
                (size,), value = equation.forms[0].args, equation.forms[1]
                self._show()
                self._put([equation], {STABILITIES[name]: Rule(size, value)})
        values = {x: y for x, y in formula.substitution.items() if y is not sp.oo}
        if substitute(self._value, values) != self._value:
            used = self.settings(formula, names_in(self._value))
            self._put([x for x in used.values() if x.forms[1] is not sp.oo], values)
        if formula.bindings.get("T") is sp.oo and "T" in names_in(self._value):
            self._show()
            self.prose += ["The average converges as `T` grows. "] * bool(formula.theorems)
            self._doing = [["letting `T` tend to infinity"]]
            self._reach(formula.expr)

    def _put(self, equations: Sequence[Display], values: Mapping[Any, Any]) -> None:
        these = joined([[Inline(each)] for each in equations])
        if closing := _closing(self._value, values):
            self._show()
            self.prose += ["Put ", *these, ". ", *closing]
            is_all = self._value == self.total
            self._doing = [] if is_all else [["this"]]
        else:
            if self._doing == [["this"]]:
                self._show()
            self._doing.append(["putting ", *these])
        self._reach(close_sums(substitute(self._value, values)))

    def _reach(self, value: sp.Expr) -> None:
        self.reached = replace(self.reached, forms=(*self.reached.forms[:-1], value))
        if self.formula.status is Status.APPROXIMATE:
            self.reached = self.reached.roughly()

    def _show(self) -> None:
        if self._doing:
            self._conclude([self.reached])

    def _conclude(self, result: Prose) -> None:
        start, *rest = joined(self._doing, last=", and then ")
        self.prose += [capitalised(str(start)), *rest, "," * bool(self._doing[1:])]
        self.prose += [" gives", *result, ". "]
        self._doing = []

    def _explain_sums(self) -> None:
        """Say what d(r) is after the first display that has it, unless the statement has."""
        if self.total or self.formula.expr.has(BaggingSum):
            return
        for position, part in enumerate(self.prose):
            shown = part.display if isinstance(part, Inline) else part
            if isinstance(shown, Display) and any(x.has(BaggingSum) for x in shown.forms):
                self.prose.insert(self.prose.index(". ", position) + 1, f"Here {DISTINCT}. ")
                return

    def _attribute(self) -> None:
        """One sentence for each theorem that is not used as it is printed."""
        of_lemmas = {x for each in self.formula.carried.values() for x in each.theorems}
        own = {step.theorem for step in self.steps}
        for each in self.formula.theorems:
            if each.departures and each != self._quoted and (each in own or each not in of_lemmas):
                place = cite(each, qualified=False)
                self.prose += ["The form of ", place, f" used here is {_departure(each)}"]

    # --- One theorem ---

    def _step(self, step: Step, theorem: Theorem, fact: Fact) -> None:
        self._show()
        self.prose += [_SEED_FIXED.format(subject(step.depth))] * fixes_the_seed(step)
        is_plain = theorem.converts or not isinstance(fact, Stability | Claim)
        letters, values, equations = self._letters(step, theorem, is_plain)
        at_size = {m: self.size} if step.depth else {}
        general = substitute(substitute(_term(theorem, fact), letters), at_size)
        written, value = substitute(general, values), substitute(fact.quantities["value"], at_size)
        by: Prose = ["By ", cite(theorem), *([" with ", *joined(equations)] * bool(equations))]
        has = f", {self._subject(step)}"
        follows = any(source == self._last for _, source in self._uses[step].values())
        if isinstance(fact, Claim):
            solved = ", solved for the gap" * isinstance(theorem.conclusion, Tail)
            self.reached = self._statement(fact)
            self._reach(general)
            closing = _closing(general, values)
            self.prose += [*by, f"{solved},", self.reached, ". ", *closing]
            at_each_size = (x.substituted(letters) for x in theorem.conditions if x.up_to)
            self.prose += [
                f"It needs {x.describe()}, as is assumed or checked. " for x in at_each_size
            ]
            names = (substitute(each, letters) for each in self._uses[step])
            given = (x for x in names if {x, x.func} & values.keys())
            used = [[x] for each in given for x in self._as_shown(each, general)]
            if general != value:
                self._doing = [["substituting for ", *joined(used)] if used else ["this"]]
            self.reached = self._statement(fact)
        elif theorem.converts and follows and self.prose[-1] == ". ":
            self.prose[-1:] = [", and so, by ", cite(theorem), ", ", *self._has(step), ". "]
        elif general == value or is_plain:
            self.prose += [*by, has, *self._has(step), ". "]
        else:
            reasons = dict.fromkeys(filter(None, map(_reason, outermost_sums(written))))
            shown = Display((general,)).equals(*[written] * bool(reasons), value)
            self.prose += [*by, has, *self._has(step, shown), *(f", {x}" for x in reasons), ". "]
        self._last = step

    def _as_shown(self, letter: sp.Expr, expr: sp.Expr) -> list[sp.Expr]:
        """The letter at each size that it has in the expression."""
        if expr.has(letter) or not _is_function(letter):
            return [letter] * expr.has(letter)
        calls = (x for x in sp.ordered(expr.atoms(AppliedUndef)) if x.func == letter.func)
        return list(dict.fromkeys(x.func(self.size) if x.has(sp.Dummy) else x for x in calls))

    def _letters(
        self, step: Step, theorem: Theorem, is_plain: bool
    ) -> tuple[dict[Any, Any], dict[Any, Any], list[Prose]]:
        """How the theorem's placeholders are written, their values, and those that must be said."""
        letters: dict[Any, Any] = {}
        values: dict[Any, Any] = {}
        equations: list[Prose] = []
        term = _term(theorem, step.fact)
        for placeholder, (value, source) in self._uses[step].items():
            is_unit = isinstance(source.fact, Lipschitz) and source.fact.of is Of.PREDICTION
            is_name = value.is_Symbol and placeholder.is_Symbol and value != m
            if is_plain or is_unit or is_name or value == placeholder:
                letters |= _bound(placeholder, value)
                continue
            letter = self._letter(placeholder)
            letters |= _bound(placeholder, letter)
            at_size = {m: self.size} if source.depth else {}
            is_function = _is_function(placeholder)
            values |= _bound(letter, value) if is_function else {letter: substitute(value, at_size)}
            if _occurs(placeholder, term):
                if self._defined.get(letter) != value:
                    sides = (substitute(each, at_size) for each in (letter, value))
                    equations.append([sp.Eq(*sides, evaluate=False)])
                self._defined[letter] = value
        return letters, values, equations

    def _letter(self, placeholder: sp.Expr) -> sp.Expr:
        """The theorem's own letter, with a hat if the algorithm has another use for that."""
        taken = self.formula.all_names
        if placeholder.name not in taken:
            return placeholder
        name = fresh_name(f"{placeholder.name.partition('_')[0]}hat", taken)
        return symbol(name) if placeholder.is_Symbol else sp.Function(name)(*placeholder.args)

    def _subject(self, step: Step) -> str:
        return f"{subject(step.depth)}{f' on {inline(self.size)} points' * bool(step.depth)} has "

    def _has(self, step: Step, shown: Display | None = None) -> Prose:
        """A step's fact and its value, under the letter by which a later theorem takes that."""
        fact: Any = step.fact
        at_size = {m: self.size} if step.depth else {}
        value = fact.quantities["value"]
        forms = shown.forms if shown else (substitute(value, at_size),)
        takers = (
            self._letter(placeholder)
            for taker, uses in self._uses.items()
            if taker.theorem and not taker.theorem.converts
            for placeholder, (used, source) in uses.items()
            if source == step and used == value and placeholder != value and not value.is_Symbol
        )
        if (letter := next(takers, None)) is not None and letter not in self._defined:
            self._defined[letter] = value
            forms = (substitute(letter, at_size), *forms)
        algebra = Display(forms, ("==",) * (len(forms) - 1))
        part: Part = algebra if shown else Inline(algebra)
        if isinstance(fact, Stability):
            return [f"{kind_of(fact)} with constant ", part]
        marker = symbol("VALUE")
        words = replace(fact, value=marker).mapped(lambda q: substitute(q, at_size)).describe()
        before, found, after = words.partition(inline(marker))
        return [before, part, after] if found else [words, ", with ", part]

    def _statement(self, fact: Fact) -> Display:
        shown = Display.of(fact.statement)
        return shown.roughly() if self.formula.status is Status.APPROXIMATE else shown

    # --- For the statement too ---

    def claim(self, formula: Formula) -> Display:
        """What is proved of the formula, or of its general form."""
        if self.total is None:
            return stated(formula)
        return Display((self.total, formula.expr), (sign_of(formula.status),))

    def settings(self, formula: Formula, names: frozenset[str]) -> dict[str, Display]:
        """The bindings that reach these names, as equations."""
        given = expressions_of(formula.bindings)
        whole = integer_names(formula.general.assumptions, given)
        reached, equations = reachable(names, given), {}
        for name in (each for each in given if each in reached):
            value = given[name]
            if name not in STABILITIES:
                left, right = setting(name, value, name in whole).args
                equations[name] = Display((left, right), ("==",))
                continue
            calls = (x for each in given.values() for x in each.atoms(AppliedUndef))
            in_a_sum = self.total or self._has_sum
            # Its own argument may be called m only if it is never taken at another size.
            is_moved = (
                in_a_sum or name in self._at_other_sizes or any(x.name == name for x in calls)
            )
            size = self.size if "m" in given or is_moved else m
            if name in formula.carried:  # whose own sample may be a bag
                value = formula.substitution[STABILITIES[name]].at(size)
            else:
                value = substitute(value, {m: size})
            is_rough = takes_fractional_size(given[name], whole)
            equations[name] = Display(
                (STABILITIES[name](size), value), ("~=" if is_rough else "==",)
            )
        return equations


def _is_function(placeholder: sp.Expr) -> bool:
    return isinstance(placeholder, AppliedUndef) and placeholder.args == (m,)


def _bound(placeholder: sp.Expr, value: sp.Expr) -> dict[Any, Any]:
    return {placeholder.func: Rule(m, value)} if _is_function(placeholder) else {placeholder: value}


def _occurs(placeholder: sp.Expr, expr: sp.Expr) -> bool:
    return expr.has(placeholder.func if _is_function(placeholder) else placeholder)


def _closing(expr: sp.Expr, values: Mapping[Any, Any]) -> Prose:
    """A sentence for each bagging sum that these values close."""
    prose: Prose = []
    for total in outermost_sums(expr):
        written = substitute(total, values)
        if isinstance(written, BaggingSum) and (reason := _reason(written)):
            shown = Display((total,)).equals(written, close_sums(written))
            prose += ["The bagging sum is then", shown, f", {reason}", ". "]
    return prose


def _term(theorem: Theorem, fact: Fact | None) -> sp.Expr:
    is_solved = isinstance(theorem.conclusion, Tail) and isinstance(fact, Gap)
    return theorem.confidence().expr if is_solved else theorem.term


def _applied(step: Step, earlier: Sequence[Step]) -> Uses:
    """What the theorem of this step was given."""
    theorem: Any = step.theorem
    fact: Any = step.fact
    steps = {Chain(each.fact, each.depth): each for each in reversed(earlier) if each.fact}

    def candidates(premise: Any) -> Iterator[Chain]:
        kind, depth = type(pattern_of(premise)), step.depth + isinstance(premise, Base)
        return (each for each in steps if type(each.fact) is kind and each.depth == depth)

    for met in matches(theorem.premises, candidates, ANY):
        uses: Uses = {
            placeholder: (chain.fact.quantities[name], steps[chain])
            for premise, chain in zip(theorem.premises, met, strict=True)
            for name, placeholder in pattern_of(premise).quantities.items()
            if is_placeholder(placeholder)
        }
        values = {x: y for key, (value, _) in uses.items() for x, y in _bound(key, value).items()}
        if close_sums(substitute(_term(theorem, fact), values)) == fact.quantities["value"]:
            return uses
    raise UndecidedError(
        f"the use of {theorem.id} cannot be written out; explain() lists the steps"
    )


def _reason(total: BaggingSum) -> str:
    """Why the sum has a closed form, or nothing if it has none."""
    if close_sums(total).has(total.index):
        return ""
    index, size = total.index, total.size
    term = sp.cancel(index * close_sums(total.rate))
    if not term.has(index):
        return "since the probabilities add up to `1`"
    if not total.rate.has(index):
        mean = close_sums(BaggingSum(sp.S.One, index, size, total.draws))
        return f"since a bag holds any one point with probability {inline(mean)}"
    if term.is_polynomial(index):
        return "by the moments of the number of distinct points"
    if size.is_Integer and total.draws.is_Integer:
        return "by adding its terms"
    return "by the moments and the inverse moments of the number of distinct points"
