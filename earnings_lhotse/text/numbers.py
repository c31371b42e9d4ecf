"""The ways to say a number, the usual one first."""

from num2words import num2words

_LONGEST = 15  # digits; anything longer is a code


def say_number(number: str) -> list[str]:
    """Readings of `2020`, `1,289`, `0.9` or `.98`."""
    whole, point, fraction = number.partition(".")
    if not point:
        return _say_integer(whole)
    wholes = _cardinals(whole.replace(",", "") or "0")
    if wholes == ["zero"]:
        wholes = ["zero", "", "oh"] if whole else ["", "zero"]
    fractions = _digits(fraction) + (_cardinals(fraction) if len(fraction) == 2 and fraction[0] != "0" else [])
    readings = [f"{w} point {f}" for f in fractions for w in wholes]
    if fraction == "5" and whole.strip("0"):
        readings.append(f"{wholes[0]} and a half")
    if len(fraction) == 2 and whole.strip("0"):
        readings.append(f"{wholes[0]} {_pair(fraction)}")
    return readings


def say_ordinal(number: str) -> list[str]:
    digits = number.replace(",", "")
    return [_words(digits, "ordinal")] if digits.isdigit() and len(digits) <= _LONGEST else say_number(number)


def say_clock(hours: str, minutes: str) -> list[str]:
    hour = _words(hours)
    return [hour, f"{hour} o'clock"] if minutes == "00" else [f"{hour} {_pair(minutes)}"]


def _say_integer(number: str) -> list[str]:
    digits = number.replace(",", "")
    if digits == "0":
        return ["zero", "oh"]
    if digits[0] == "0":
        return _digits(digits) + _cardinals(digits)
    readings = _cardinals(digits)
    if len(digits) in (3, 4) and digits[-3:] != "000":
        high, low = _words(digits[:-2]), digits[-2:]
        paired = [f"{high} hundred"] if low == "00" else [f"{high} {_pair(low)}", f"{high} hundred and {_words(low)}"]
        is_year = len(number) == 4 and (1900 <= int(digits) < 2000 or 2010 <= int(digits) < 2100)
        readings = [paired[0], *readings] if is_year else readings + paired
    if readings[0].startswith(("one hundred", "one thousand", "one million")):
        readings += ["a" + reading.removeprefix("one") for reading in _cardinals(digits)]
    return readings + (_digits(digits) if len(digits) > 1 and digits == number else [])


def _cardinals(digits: str) -> list[str]:
    if len(digits) > _LONGEST:
        return _digits(digits)
    british = _words(digits)
    return list(dict.fromkeys([british.replace(" and ", " "), british]))


def _digits(digits: str) -> list[str]:
    spelled = " ".join(map(_words, digits))
    return list(dict.fromkeys([spelled, spelled.replace("zero", "oh")]))


def _pair(two_digits: str) -> str:
    return f"oh {_words(two_digits)}" if two_digits[0] == "0" else _words(two_digits)


def _words(digits: str, form: str = "cardinal") -> str:
    return num2words(int(digits), to=form).replace("-", " ").replace(",", "")
