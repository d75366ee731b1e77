"""How much input is read."""

from symbound.errors import InputError, LimitError

MAX_LENGTH = 4000
MAX_DEPTH = 40
MAX_DIGITS = 1000
MAX_DECIMAL_EXPONENT = 1000
MAX_EXACT_BITS = 100_000
MAX_ROOT_BITS = 1500
MAX_DEGREE = 300
MAX_DERIVATIVE = 20


def check_text(text: object) -> None:
    if not isinstance(text, str):
        raise InputError(f"expected text, not {type(text).__name__}")
    if len(text) > MAX_LENGTH:
        raise LimitError(f"the text has {len(text)} characters; the limit is {MAX_LENGTH}")


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise LimitError(f"the text is nested more than {MAX_DEPTH} levels deep")
