"""How well word scores find wrong words: every 25th plain word becomes another word of the same transcript.

python benchmarks/scores.py CORPUS_DIR CALL [--mode full]
"""

import random
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from earnings_lhotse.alignment.aligner import load_aligner
from earnings_lhotse.alignment.result import DOUBTFUL
from earnings_lhotse.audio import Clip, convert
from earnings_lhotse.options import DEFAULT_MODEL, Method
from earnings_lhotse.recipes import earnings


@click.command(help=__doc__)
@click.argument("corpus", type=Path)
@click.argument("call")
@click.option("--mode", default="fast")
def main(corpus: Path, call: str, mode: str) -> None:
    with TemporaryDirectory() as name:
        (source,) = earnings(corpus, Path(name), "full", None, call, False, True, True).parts["full"].sources
        transcript, rng = source.read(), random.Random(0)
        tokens = list(transcript.tokens)
        plain = [index for index, token in enumerate(tokens) if token.text.isalpha()]
        for index in (planted := plain[12::25]):
            others = [
                transcript.tokens[i].text
                for i in plain
                if transcript.tokens[i].text.lower() != tokens[index].text.lower()
            ]
            tokens[index] = tokens[index]._replace(text=rng.choice(others), readings=())
        convert(source.audio, wav := Path(name, "call.wav"))
        words = (
            load_aligner(Method(DEFAULT_MODEL, mode), None)
            .align(Clip.of(wav), replace(transcript, tokens=tokens))
            .words
        )

    scores = {word.token: word.score for word in words}
    wrong = np.array([scores.get(index, 0) for index in planted])  # a skipped word was found out too
    right = np.array([score for index, score in scores.items() if index not in planted])
    area = (right[:, None] > wrong).mean() + (right[:, None] == wrong).mean() / 2
    print(f"{call}, {mode}: area under the ROC curve {area:.3f}. Scoring under {DOUBTFUL}:")
    print(f"  {(wrong < DOUBTFUL).mean():.0%} of {len(wrong)} planted words, {(right < DOUBTFUL).mean():.1%} of others")


if __name__ == "__main__":
    main()
