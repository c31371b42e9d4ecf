"""A finished alignment. All times are seconds from the start of the recording."""

from dataclasses import dataclass
from typing import NamedTuple

DOUBTFUL = 0.3  # a word that scores less is more likely wrong than right
LEAST_AGREEMENT = 0.3  # below this, text and audio are of different recordings


class Word(NamedTuple):
    token: int  # its place in the transcript; for an inserted word, that of the word that it goes with
    start: float
    end: float
    score: float
    reading: str
    inserted: bool = False  # heard by the model, and not in the transcript


class Heard(NamedTuple):
    """A word that the model heard where the transcript has none."""

    start: float
    end: float
    text: str


@dataclass(frozen=True)
class Alignment:
    words: list[Word]  # in order; tokens without a word were not spoken
    heard: list[Heard]
    agreement: float = 1.0  # the share of the text that is in the audio or of the speech that is in the text, if larger
