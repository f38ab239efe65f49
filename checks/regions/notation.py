"""Text for the ends and ranges of regions, from their JSON."""

from decimal import ROUND_DOWN, Context, Decimal

from checks.support.serialization import Json

_SHORT_DIGITS, _MAX_FORM_LENGTH, _MAX_INTEGER_LENGTH = 9, 32, 64


def format_range(low: Json, high: Json, name: str) -> str:
    if low["closed"] and low == high:
        return f"{name} = {format_end(low)}"
    below, above = ("<" + "=" * end["closed"] for end in (low, high))
    if high["upper"] == "inf":
        after = below.replace("<", ">")
        return f"every {name}" if low["lower"] == "-inf" else f"{name} {after} {format_end(low)}"
    start = "" if low["lower"] == "-inf" else f"{format_end(low)} {below} "
    return f"{start}{name} {above} {format_end(high)}"


def format_end(end: Json) -> str:
    """The exact form of `end` if that is short, or else its leading digits."""
    return end["exact"] if has_short_form(end) else format_digits(end, _SHORT_DIGITS)


def has_short_form(end: Json) -> bool:
    """An integer may be longer: its last digit separates two regions."""
    text = end.get("exact", "")
    return (
        0 < len(text) <= (_MAX_INTEGER_LENGTH if text.lstrip("-").isdigit() else _MAX_FORM_LENGTH)
    )


def format_digits(end: Json, digit_count: int) -> str:
    """The leading digits that the whole enclosure shares; if it has too few, both of its ends.

    >>> format_digits({"lower": "7.32881e+390", "upper": "7.32889e+390"}, 9)
    '7.3288...e390'
    >>> format_digits({"lower": "0.4999999", "upper": "0.5000001"}, 9)
    '[0.4999999, 0.5000001]'
    """
    low, high = Decimal(end["lower"]), Decimal(end["upper"])
    for precision in range(digit_count, 3, -1):
        truncate = Context(precision, ROUND_DOWN).plus
        if (digits := truncate(low)) != truncate(high):
            continue
        if -digit_count < (exponent := digits.adjusted()) < precision - 1:
            return f"{digits:f}..."
        return f"{digits.scaleb(-exponent):f}...e{exponent}"
    return "[{}, {}]".format(*end.get("between", (end["lower"], end["upper"])))
