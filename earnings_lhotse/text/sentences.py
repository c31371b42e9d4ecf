"""Where sentences end."""

import re
from collections.abc import Sequence
from itertools import pairwise

from earnings_lhotse.text.transcript import Token

_TITLES = {"Mr", "Mrs", "Ms", "Messrs", "Dr", "Prof", "St", "Mt", "vs"}
_ABBREVIATION = re.compile(r"(?:[^\W\d]\.)+[^\W\d]|etc|Inc|Ltd|Corp|Co|Rs|No|Nos|Art|approx|[A-Z]")
_SPLIT_DECIMAL = re.compile(
    r"""(?!Q\d) [^\d\s]* (
        [\d,]+ \s \.\d+                # the point went with the fraction
      | \d{1,3}\. \s \d                # one decimal
      | [01]\. \s \d+                  # no sentence ends in a bare 0 or 1 before a number
      | (?<=[$€£]) \d{1,3}\. \s \d\d   # cents
    ) ([^\d.,][^.]*)?""",
    re.VERBOSE,
)
_OPENERS = {"The", "This", "That", "These", "We", "We're", "We've", "I", "I'm", "It", "It's", "Our", "And", "But", "So"}


def sentence_ends(tokens: Sequence[Token]) -> list[bool]:
    """For each token, whether it is the last of its sentence."""
    return [_ends(token, following) for token, following in pairwise(tokens)] + [True] * bool(tokens)


def is_split_decimal(token: Token, following: Token) -> bool:
    """Whether two tokens are one number: `1.` `5` and `RMB61` `.1` are, `2019.` `12%` and `22.` `35%` are not."""
    joined = f"{token.text}{token.punctuation} {following.text}"
    if token.speaker != following.speaker or token.text == following.text:
        return False
    return bool(_SPLIT_DECIMAL.fullmatch(joined))


def _ends(token: Token, following: Token) -> bool:
    if token.speaker != following.speaker:
        return True
    marks = token.punctuation
    if "?" in marks or "!" in marks:
        return True
    if "…" in marks or "..." in marks:  # a break-off, unless a new sentence follows
        return following.text[0].isupper() and following.text.partition("'")[0] != "I"
    if "." in marks:
        if token.text in _TITLES or is_split_decimal(token, following):
            return False
        if _ABBREVIATION.fullmatch(token.text):
            return following.text[0].isupper() and following.text not in ("Inc", "Ltd")
        return True
    return token.text[-1] == "." and not marks and following.text in _OPENERS and token.text[:-1] not in _TITLES
