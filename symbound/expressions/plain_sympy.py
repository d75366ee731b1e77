"""What a node of ours answers when plain SymPy asks: the right thing, or nothing.

Left to itself, SymPy takes an unknown node to be smooth in every argument and to grow no faster
than a power. docs/sympy.md tabulates what it gets instead.
"""

import pickle
from typing import Any

import sympy as sp
from mpmath.libmp import prec_to_dps

from symbound.errors import EvaluationError, UndecidedError

MAX_WRITTEN_TERMS = 100
_MAX_EXPANDED_TERMS = 12


class NoExpansion(UndecidedError, NotImplementedError):
    """SymPy meets a ``NotImplementedError`` by trying its next method, if it has one."""


class Node(sp.Expr):
    """Put this before SymPy's class among the bases."""

    @property
    def counts(self) -> tuple[sp.Expr, ...]:
        """The arguments that must be whole numbers."""
        return ()

    def written_out(self) -> sp.Expr | None:
        """An equal expression in SymPy's own functions, if there is a short one."""
        return None

    def leading_term(self, x: sp.Symbol) -> sp.Expr | None:
        """The first term as x falls to 0, if it is proved."""
        return None

    def expansion(self, x: sp.Symbol, order: int, logx: Any) -> sp.Expr | None:
        """The series as x falls to 0, if it is proved."""
        return None

    def counts_vary(self, x: sp.Symbol) -> bool:
        return any(count.has(x) for count in self.counts)

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        """Digits that Arb has proved."""
        from symbound.numerics import enclose, evaluate_digits, require_counts

        if not self.is_number:
            return None
        try:
            return sp.Float(evaluate_digits(self, prec_to_dps(prec)), precision=prec)
        except EvaluationError:
            require_counts(self)
            enclose(self)  # raises if there is no value at all
            return None  # SymPy asks for digits as it builds, and can do without them

    def _eval_derivative(self, x: sp.Symbol) -> sp.Expr | None:
        return None if self.counts_vary(x) else super()._eval_derivative(x)

    def _eval_expand_func(self, **hints: Any) -> sp.Expr:
        return self if (plain := self.written_out()) is None else sp.expand_func(plain)

    def _eval_as_leading_term(self, x: sp.Symbol, logx: Any = None, cdir: Any = 0) -> sp.Expr:
        # A limit from the left comes with a negative cdir, and x as it is.
        side = -1 if sp.S(cdir).is_negative else 1
        t = sp.Dummy(positive=True)
        moved = self.subs(x, side * t)
        if isinstance(moved, Node) and (term := moved.leading_term(t)) is not None:
            return term.subs(t, side * x)
        return self._plain(x).as_leading_term(x, logx=logx, cdir=cdir)

    def _eval_nseries(self, x: sp.Symbol, n: int, logx: Any, cdir: Any = 0) -> sp.Expr:
        if x not in self.free_symbols:
            return self
        is_falling = x.is_positive and not sp.S(cdir).is_negative
        if is_falling and (series := self.expansion(x, n, logx)) is not None:
            return series
        return self._plain(x).nseries(x, n=n, logx=logx, cdir=cdir)

    def _eval_rewrite_as_tractable(self, *args: Any, **hints: Any) -> sp.Expr | None:
        """Gruntz's algorithm asks for this first, and would go wrong on what is left as it is."""
        if hints.get("limitvar") not in self.free_symbols:
            return None
        return self._plain().rewrite("tractable", **hints)

    def _plain(self, x: sp.Symbol | None = None) -> sp.Expr:
        """What SymPy can soon expand in the node's place. Its series mishandle powers to 1/x."""
        if (plain := self.written_out()) is not None:
            is_short = all(len(part.args) <= _MAX_EXPANDED_TERMS for part in plain.atoms(sp.Add))
            exponents = (part.exp for part in plain.atoms(sp.Pow, sp.exp))
            if is_short and not (x and any(e.subs(x, 0).has(sp.zoo, sp.nan) for e in exponents)):
                return plain
        raise NoExpansion(
            f"no limit or series of {type(self).__name__} is proved here for SymPy to use. "
            "Ask the formula for its rate(), or a bagging sum for its expansion()"
        )

    def _pythoncode(self, printer: Any) -> str:
        return code_of(self, printer)

    _numpycode = _mpmathcode = _lambdacode = _cmathcode = _pythoncode


def code_of(expr: sp.Expr, printer: Any) -> str:
    """What ``lambdify`` writes: a call to our numerics. It holds all it needs in any process."""
    from symbound.numerics import arguments_of

    names = arguments_of(expr)
    function = "as_mpf" if printer.printmethod == "_mpmathcode" else "as_floats"
    called = printer._module_format(f"symbound.numerics.lambdified.{function}")
    arguments = [repr(pickle.dumps((expr, names))), *map(printer._print, names)]
    return f"{called}({', '.join(arguments)})"


def is_unbounded(*values: sp.Expr) -> bool:
    """Whether ``subs`` has put in an infinity, or nan.

    The node must then be nan. SymPy would take it to be finite, and make its product with 0 be 0.
    """
    terms = (term for value in values for term in sp.Add.make_args(value))
    factors = (factor for term in terms for factor in sp.Mul.make_args(term))
    return any(each in (sp.oo, sp.S.NegativeInfinity, sp.zoo, sp.nan) for each in factors)


def is_few(count: sp.Expr) -> bool:
    """Whether a sum of this many terms is short enough to write out."""
    return bool(count.is_Integer and 0 < count <= MAX_WRITTEN_TERMS)
