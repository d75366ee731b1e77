"""Numbers to a few significant digits, rounded exactly in a chosen direction."""

import math
from decimal import MAX_EMAX, Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any

from mpmath import libmp

from symbound.arguments import read_integer
from symbound.errors import InputError, LimitError, suggestion
from symbound.parsing.limits import MAX_EXACT_BITS

_ROUNDINGS: dict[str, Any] = {"nearest": round, "up": math.ceil, "down": math.floor}
_MAX_SIGNIFICANT_DIGITS = 10_000


def round_significant(value: Any, digits: int = 3, rounding: str = "nearest") -> Decimal:
    """Round to ``digits`` significant digits. Up is towards +∞, and a tie goes to the even digit.

    A float is its exact binary value, so 0.1 rounds up to 0.101.
    """
    if rounding not in _ROUNDINGS:
        raise InputError(f"unknown rounding {rounding!r}. {suggestion(str(rounding), _ROUNDINGS)}")
    if (digits := read_integer(digits, "digits")) > _MAX_SIGNIFICANT_DIGITS:
        raise LimitError(f"digits must be at most {_MAX_SIGNIFICANT_DIGITS}")
    if value in (math.inf, -math.inf):
        return Decimal(float(value))
    exact, shift = _scaled(value, digits, rounding)
    if not exact:
        return Decimal(0)
    # Start at or below the last digit's place, and move up until the digits fit.
    bits = exact.numerator.bit_length() - exact.denominator.bit_length()
    place = math.floor(bits * math.log10(2)) - digits - 1
    while abs(rounded := _ROUNDINGS[rounding](exact / Fraction(10) ** place)) >= 10**digits:
        place += 1
    sign, figures, _ = Decimal(rounded).as_tuple()
    return Decimal((sign, figures, place + shift))


def _scaled(value: Any, digits: int, rounding: str) -> tuple[Fraction, int]:
    """A fraction and a power of ten whose product is the value."""
    if isinstance(value, Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator)), 0
    if isinstance(value, Decimal) and value.is_finite():
        sign, figures, exponent = value.as_tuple()
        return Fraction(Decimal((sign, figures, 0))), int(exponent)
    if hasattr(value, "_mpf_") and value._mpf_ != libmp.fnan:
        return _scaled_binary(value._mpf_, digits, rounding)
    if hasattr(value, "as_integer_ratio") and not isinstance(value, bool) and value == value:
        return Fraction(*value.as_integer_ratio()), 0
    raise InputError(f"expected a real number, not {value!r}")


def _scaled_binary(raw: Any, digits: int, rounding: str) -> tuple[Fraction, int]:
    shift = 0
    if abs(raw[2]) > MAX_EXACT_BITS:
        if abs(raw[2]) > MAX_EMAX:
            raise LimitError("the number's exponent is too large to print")
        # Too long to write out. Scale it with spare digits, erring on the side of the rounding.
        shift = raw[2] * 30102999566398119521 // 10**20
        away = "u" if (rounding == "up") != bool(raw[0]) else "d"
        precision = 4 * digits + raw[3] + 100
        scale = libmp.mpf_pow_int(libmp.from_int(10), -shift, precision, away)
        raw = libmp.mpf_mul(raw, scale, precision, away)
    return Fraction(*map(int, libmp.to_rational(raw))), shift


def format_number(
    value: Any, digits: int = 3, rounding: str = "nearest", style: str = "text"
) -> str:
    """``round_significant``, written as ``0.124`` or ``3.20e-8``, or as LaTeX without dollars."""
    if style not in ("text", "latex"):
        raise InputError(f"unknown style {style!r}. {suggestion(str(style), ('text', 'latex'))}")
    number = round_significant(value, digits, rounding)
    if number.is_infinite():
        return "-" * (number < 0) + ("inf" if style == "text" else r"\infty")
    if -4 <= (exponent := number.adjusted()) < digits:
        return f"{number:f}"
    mantissa = f"{number:e}".partition("e")[0]
    return f"{mantissa}e{exponent}" if style == "text" else rf"{mantissa}\times10^{{{exponent}}}"
