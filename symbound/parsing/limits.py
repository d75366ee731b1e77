"""How much input is read, and how long SymPy may work on it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import CO_GENERATOR
from math import factorial, gcd
from types import FrameType

import mpmath
import sympy as sp

from symbound.errors import InputError, LimitError

MAX_LENGTH = 4000
MAX_DEPTH = 40
MAX_DIGITS = 1000
MAX_DECIMAL_EXPONENT = 1000
MAX_EXACT_BITS = 100_000
MAX_ROOT_BITS = 1500
MAX_PRIME_BITS = 3400
MAX_DEGREE = 300
MAX_STEPS = 800_000


def check_text(text: object) -> None:
    if not isinstance(text, str):
        raise InputError(f"expected text, not {type(text).__name__}")
    if len(text) > MAX_LENGTH:
        raise LimitError(f"the text has {len(text)} characters; the limit is {MAX_LENGTH}")


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise LimitError(f"the text is nested more than {MAX_DEPTH} levels deep")


class _OutOfSteps(BaseException):
    """Not an ``Exception``, so that no handler inside SymPy swallows it."""


def _is_hard_to_test(number: int) -> bool:
    return int(number).bit_length() > MAX_PRIME_BITS and gcd(number, factorial(47)) == 1


def _can_stop(frame: FrameType) -> bool:
    # Python ignores an exception in a generator that is being finalised.
    is_generator = frame.f_code.co_flags & CO_GENERATOR
    return not is_generator and frame.f_globals.get("__name__", "").startswith(("sympy", "mpmath"))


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
    primality_test = sp.isprime.__code__  # the one step that can take seconds by itself

    def count(frame: FrameType, event: str, _: object) -> None:
        nonlocal steps, modules
        steps += 1
        if len(sys.modules) != modules:  # late imports are no fault of the formula
            steps, modules = 0, len(sys.modules)
        if frame.f_code is primality_test and _is_hard_to_test(frame.f_locals["n"]):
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
