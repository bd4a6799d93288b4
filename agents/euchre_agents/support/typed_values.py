"""Numbers, switches and words, read as people type them."""

import math
import re
import reprlib
from decimal import Decimal
from numbers import Integral, Real

from euchre_env.errors import EuchreError

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,4})?", re.ASCII)
_YES, _NO = ("true", "yes", "y", "on", "1"), ("false", "no", "n", "off", "0")
_MAX_DIGITS = 100


def read_word(value: object) -> object:
    """Text in lower case, without stray spaces. Anything else is returned as it is."""
    return value.strip().lower() if isinstance(value, str) else value


def read_switch(value: object) -> bool:
    """True or false from `true`, `Yes`, `off`, `1` and the like."""
    word = str(value).strip().lower() if isinstance(value, str | int) else None
    if word not in _YES + _NO:
        raise EuchreError(f"must be true or false, not {shown(value)}.")
    return word in _YES


def read_number(value: object) -> float:
    """A finite number from `0.5`, `3e-4` or `2_000`, quoted or not."""
    return float(_decimal(value, "a number such as 0.5 or 3e-4"))


def read_whole(value: object) -> int:
    """A whole number from `2000000`, `2_000_000` or `2e6`, quoted or not."""
    number = _decimal(value, "a whole number such as 2000, 2_000 or 2e3")
    if number != number.to_integral_value():
        raise EuchreError(f"must be a whole number, not {shown(value)}.")
    return int(number)


def shown(value: object) -> str:
    """`value` for a message, cut short if it is long."""
    if isinstance(value, bool):
        return str(value).lower()
    return "empty" if value is None else reprlib.repr(value)


def _decimal(value: object, wanted: str) -> Decimal:
    number = None
    if isinstance(value, str):
        text = value.strip().lower().replace("_", "").replace("−", "-")
        if len(text) <= _MAX_DIGITS and _NUMBER.fullmatch(text):
            number = Decimal(text)
        elif re.fullmatch(r"[+-]?\d[\d., ]{0,50}", text):
            # 1,500 is a thousand times larger in one country than in the next.
            wanted += ", with no commas or spaces"
    elif isinstance(value, Integral):
        number = None if isinstance(value, bool) else Decimal(int(value))
    elif isinstance(value, Real) and not math.isnan(value):
        number = Decimal(repr(float(value)))
    if number is None:
        raise EuchreError(f"must be {wanted}, not {shown(value)}.")
    if abs(number) >= 10**_MAX_DIGITS:
        raise EuchreError(f"is too large: a number has at most {_MAX_DIGITS} digits.")
    return number
