"""What symbound's own calls need of how SymPy works inside. Users' calls are in sympy_patches.py.

Most of it keeps SymPy from working without end. If a later SymPy drops or renames what that uses,
some formulas get slow and no answer gets wrong. The last part withdraws four false claims that
SymPy makes of its own functions, and tests/expressions/test_functions.py sees that they stay gone.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from inspect import CO_GENERATOR, currentframe
from math import factorial, gcd
from traceback import walk_stack
from types import FrameType
from typing import Any

import mpmath
import sympy as sp

from symbound.errors import LimitError
from symbound.expressions.nodes import is_long
from symbound.expressions.sizes import length

MAX_STEPS = 800_000
MAX_PRIME_BITS = 3400
_SHORT = 12


class _OutOfSteps(BaseException):
    """Not an ``Exception``, so that no handler inside SymPy swallows it."""


@contextmanager
def bounded_work() -> Iterator[None]:
    """Give up after ``MAX_STEPS`` calls and returns.

    SymPy's constructors reason about signs, and may isolate the roots of a polynomial of any
    degree to do so. No list of shapes covers that. Counting steps does, in any thread, and unlike
    a clock it does not depend on the machine's load.
    """
    if sys.getprofile() is not None:  # an outer bound, or the user's profiler
        yield
        return
    sp.Add(sp.pi, sp.E)  # SymPy's first sum imports many modules, which counting would slow
    steps, modules = 0, len(sys.modules)
    # This is the one step that can take seconds by itself.
    primality_test = getattr(getattr(sp, "isprime", None), "__code__", None)

    def count(frame: FrameType, event: str, _: object) -> None:
        nonlocal steps, modules
        steps += 1
        if len(sys.modules) != modules:  # late imports are no fault of the formula
            steps, modules = 0, len(sys.modules)
        if frame.f_code is primality_test and any(map(_is_hard_to_test, frame.f_locals.values())):
            raise _OutOfSteps
        if steps > MAX_STEPS and event != "return" and _can_stop(frame):
            raise _OutOfSteps

    precision = mpmath.mp.prec  # an interruption can skip the code that restores it
    sys.setprofile(count)
    try:
        yield
    except (_OutOfSteps, RecursionError, OverflowError):
        sys.setprofile(None)
        mpmath.mp.prec = precision
        raise LimitError("the formula is too complicated to read quickly") from None
    finally:
        sys.setprofile(None)


def _is_hard_to_test(value: Any) -> bool:
    """Whether this is a long integer without the small factors that SymPy tries first."""
    number = int(value) if hasattr(type(value), "__index__") else 0
    return number.bit_length() > MAX_PRIME_BITS and gcd(number, factorial(47)) == 1


def _can_stop(frame: FrameType) -> bool:
    # Python ignores an exception in a generator that is being finalised.
    is_generator = frame.f_code.co_flags & CO_GENERATOR
    return not is_generator and frame.f_globals.get("__name__", "").startswith(("sympy", "mpmath"))


def with_signs_known(expr: sp.Basic) -> sp.Basic:
    """The same expression, once SymPy has cached the signs of its long integers.

    Asked in another way, it may first test them for primality.
    """
    for part in expr.args:
        with_signs_known(part)
    if is_long(expr):
        for whole in map(sp.Integer, (expr.p, -expr.p, expr.q, -expr.q)):
            _ = whole.is_extended_positive, whole.is_extended_negative  # answered directly
    return expr


def precision_of(number: sp.Float) -> int:
    """The bits in a SymPy float, or else those in a Python float."""
    return getattr(number, "_prec", sys.float_info.mant_dig)


def is_long_formula(expr: sp.Expr) -> bool:
    """Whether SymPy may be slow to find the sign of this."""
    exponents = (each.exp for each in expr.atoms(sp.Pow) if each.exp.is_Rational)
    return length(expr) > _SHORT or any(abs(each.p) > 2 * each.q for each in exponents)


def _bound_the_search_for_signs() -> None:
    """Make SymPy's ``_monotonic_sign`` say "unknown" of a long sum, within symbound's own calls.

    To sign a sum in one symbol it finds the roots of the derivative, in radicals if a coefficient
    is irrational. Any constructor may ask for a sign, and there is no setting against it.
    "Unknown" is always a safe answer, and other callers of SymPy get its usual ones.
    """
    with suppress(ImportError, AttributeError):
        module: Any = import_module("sympy.core.exprtools")
        search = module._monotonic_sign

        def bounded(*args: Any, **options: Any) -> Any:
            is_slow = any(isinstance(each, sp.Expr) and is_long_formula(each) for each in args)
            return None if is_slow and is_our_call() else search(*args, **options)

        module._monotonic_sign = bounded


def is_our_call(besides: str = "") -> bool:
    """Whether symbound is among the callers, not counting the module that asks."""
    modules = (frame.f_globals.get("__name__") for frame, _ in walk_stack(currentframe()))
    return any(
        name not in (__name__, besides) and str(name).startswith("symbound.") for name in modules
    )


_bound_the_search_for_signs()


def _doubt_denials(node: Any, fact: str, is_sure: Callable[[Any], Any]) -> None:
    """Have ``node.is_<fact>`` be None where SymPy says False, unless ``is_sure`` of that call.

    This is for every caller, since SymPy caches what it has built on such an answer.
    """
    hook = f"_eval_is_{fact}"
    if (claim := getattr(node, hook, None)) is None:
        return

    def corrected(call: sp.Expr) -> bool | None:
        answer = claim(call)
        return None if answer is False and not is_sure(call) else answer

    for each in (node, *node.__subclasses__()):
        setattr(each, hook, corrected)
        getattr(each, "_prop_handler", {})[fact] = corrected  # a copy, made with the class


# SymPy has binomial(m - 2, 3) < 0, so abs() of it would change its sign.
_doubt_denials(
    sp.binomial, "nonnegative", lambda x: x.args[0].is_negative and x.args[1].is_positive
)
# Yet binomial(1/2, 1/2) is 1, and so is the product of no factors.
_doubt_denials(sp.binomial, "integer", lambda _: False)
_doubt_denials(sp.FallingFactorial, "integer", lambda _: False)
# Yet LambertW(-c, -1) is real for c up to 1/e.
_doubt_denials(sp.LambertW, "extended_real", lambda x: x.is_number)
