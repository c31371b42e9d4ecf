"""The recipes: a corpus's own keywords choose what to read, and `Options` has the rest."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from earnings_lhotse.corpora.earnings.layout import Checkout
from earnings_lhotse.corpora.europarl.layout import list_parts
from earnings_lhotse.corpora.own import list_recordings
from earnings_lhotse.corpora.source import Corpus
from earnings_lhotse.errors import InputError
from earnings_lhotse.options import Options
from earnings_lhotse.pipeline.run import prepare

Manifests = dict[str, dict[str, Any]]


def prepare_earnings(
    corpus_dir: str | Path,
    output_dir: str | Path,
    *,
    subset: str = "full",
    dataset_type: str | None = None,
    calls: str | Sequence[str] = (),
    test_mode: bool = False,
    verbatim: bool = True,
    repair: bool = True,
    **options: Any,
) -> Manifests:
    """Align Earnings-21 or Earnings-22, and write Lhotse and NeMo manifests to `output_dir`.

    Returns `{subset: {"recordings": ..., "supervisions": ..., "cuts": ...}}`. Word times are in
    `supervision.alignment["word"]`, in seconds from the start of the recording. docs/options.md
    lists the `options`, such as `segment_by`, `max_duration`, `device` and `keep_fields`.

        cuts = prepare_earnings("earnings21", "data", subset="eval10")["eval10"]["cuts"]
    """

    def find(folder: Path) -> Corpus:
        return earnings(Path(corpus_dir), folder, subset, dataset_type, calls, test_mode, verbatim, repair)

    return {subset: _run(find, output_dir, Options(**options), lazy=False).popitem()[1]}


def prepare_europarl_asr(
    corpus_dir: str | Path,
    output_dir: str | Path,
    *,
    dataset_parts: str | Sequence[str] = (),
    tier: str | None = None,
    realign: bool = False,
    max_cer: float | None = None,
    **options: Any,
) -> Manifests:
    """Write manifests for Europarl-ASR, and return them by part, opened lazily because train is large.

    By default the corpus's own segments are used and no model is loaded. The `options` are those of `prepare_earnings`.
    """
    chosen = Options(**{"audio_format": "flac", **options})

    def find(folder: Path) -> Corpus:
        return europarl(Path(corpus_dir), folder, dataset_parts, tier, realign, max_cer, chosen)

    parts = _run(find, output_dir, chosen, lazy=True)
    return {name.partition("_")[0]: manifests for name, manifests in parts.items()}


def prepare_recordings(source: str | Path, output_dir: str | Path, **options: Any) -> Manifests:
    """Prepare a NeMo manifest, Lhotse cuts, or a folder of audio with same-named `.txt` files, as the part `all`."""
    return _run(partial(recordings, Path(source)), output_dir, Options(**options), lazy=False)


def earnings(
    corpus_dir: Path,
    output_dir: Path,
    subset: str,
    dataset_type: str | None,
    calls: str | Sequence[str],
    test_mode: bool,
    verbatim: bool,
    repair: bool,
) -> Corpus:
    checkout = Checkout(corpus_dir, output_dir / "unpacked")
    dataset_type = dataset_type or checkout.dataset_type()
    listing = checkout.calls(dataset_type, subset, _names(calls), 2 if test_mode else None, verbatim, repair)
    return Corpus(dataset_type, {subset if verbatim else f"{subset}_nonverbatim": listing})


def europarl(
    corpus_dir: Path,
    output_dir: Path,
    dataset_parts: str | Sequence[str],
    tier: str | None,
    realign: bool,
    max_cer: float | None,
    options: Options,
) -> Corpus:
    if not realign and (options.verbatimize or options.keep == "agreed" or options.min_score):
        raise InputError("--verbatimize, --keep agreed and --min-score need the model's judgement. Add --realign.")
    if not realign and options.max_duration and options.segment_by == "sentence":
        raise InputError("The corpus's own segments are not split. Add --realign, or leave out --max-duration.")
    parts = list_parts(corpus_dir, _names(dataset_parts), tier, max_cer, keep_times=not realign)
    # Other tiers go beside the default ones, and never over them.
    suffix = f"_{tier}" if tier in ("orig", "filt") else ""
    return Corpus("europarl-asr", {name + suffix: part for name, part in parts.items()}, has_times=not realign)


def recordings(source: Path, output_dir: Path) -> Corpus:
    return Corpus("aligned", {"all": list_recordings(source, output_dir)})


def _names(value: str | Sequence[str]) -> list[str]:
    items = [value] if isinstance(value, str | int) else value
    return list(dict.fromkeys(name.strip() for item in items for name in str(item).split(",") if name.strip()))


def _run(find: Callable[[Path], Corpus], output_dir: str | Path, options: Options, lazy: bool) -> Manifests:
    parts = prepare(find, Path(output_dir), options, partial(print, file=sys.stderr))

    from lhotse import CutSet, RecordingSet, SupervisionSet

    kinds = {"recordings": RecordingSet, "supervisions": SupervisionSet, "cuts": CutSet}
    return {
        name: {kind: (cls.from_jsonl_lazy if lazy else cls.from_jsonl)(part.file(kind)) for kind, cls in kinds.items()}
        for name, part in parts.items()
    }
