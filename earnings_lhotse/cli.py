"""The command line. It parses, calls and prints; each command imports what it needs, so that --help is quick."""

import atexit
import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from earnings_lhotse.errors import IncompleteRunError, InputError
from earnings_lhotse.options import CHOICES, EXPORT_FORMATS, Options

_PATH = click.Path(path_type=Path)
_HELP = {
    "forced_alignment_model": "A hub name, a .nemo file, or a folder with a Parakeet CTC release.",
    "mode": "fast: the whole model hears only what is in doubt. full: it hears everything. float32: in float32 too.",
    "refine": "Sharpen word edges on 10 ms frames.",
    "verbatimize": "Drop words that were not said, and add those that the model heard.",
    "segment_by": "The unit of a supervision.",
    "max_duration": "Seconds a supervision at most.  [default: 30 for sentences, no limit for turns]",
    "keep": "clean: no flagged segments. agreed: only stretches where text and audio agree.",
    "min_score": "Leave out segments that score less, from 0 to 1.",
    "exclude": "A file of segment ids to leave out, one a line, as `review` saves it.",
    "text_form": "spoken writes numbers and symbols as they were said.",
    "preserve_punctuation": "Keep punctuation.",
    "preserve_capitalization": "Keep capitals.",
    "include_speaker_info": "Give supervisions their speaker.",
    "use_speaker_metadata_csv": "Add speakers' names.",
    "include_tags": "Add entities and tag classes, with their words and times.",
    "keep_fields": "More fields for NeMo rows, separated by commas, or 'all'.",
    "audio_format": "How decoded audio is stored.",
    "device": "cpu, cuda, or several GPUs such as cuda:0,cuda:1.  [default: a GPU if there is one]",
    "num_jobs": "Worker processes, each with its own model.  [default: 1 on a CPU, up to 4 a GPU]",
    "skip_failed": "Go on without missing or bad recordings, and list them in the report.",
}
_TYPES = {"max_duration": float, "num_jobs": int, "exclude": _PATH}


def _shared_options(**defaults: Any) -> Callable[[Callable], Callable]:
    """A flag for each field of `Options`."""

    def decorate(command: Callable) -> Callable:
        command = click.option("--scheduler", metavar="ADDRESS", help="Share the work over a Dask cluster.")(command)
        for name, text in reversed(_HELP.items()):
            default, flag = defaults.get(name, getattr(Options, name)), name.replace("_", "-")
            command = click.option(
                f"--{flag}/--no-{flag}" if isinstance(default, bool) else f"--{flag}",
                type=click.Choice(CHOICES[name]) if name in CHOICES else _TYPES.get(name),
                default=default,
                multiple=default == (),
                show_default=bool(default),
                help=text,
            )(command)
        return command

    return decorate


def _selection(command: Callable) -> Callable:
    """The flags that choose calls of Earnings."""
    for option in (
        click.option("--repair/--no-repair", default=True, show_default=True, help="Mend errors in the references."),
        click.option(
            "--verbatim/--no-verbatim", default=True, show_default=True, help="Which transcripts of subset10."
        ),
        click.option("--test-mode", is_flag=True, help="Only the first two calls."),
        click.option("--calls", multiple=True, help="Only these call ids, separated by commas."),
        click.option(
            "--dataset-type", type=click.Choice(["earnings21", "earnings22"]), help="[default: from the files]"
        ),
        click.option("--subset", type=click.Choice(["full", "eval10", "subset10"]), default="full", show_default=True),
    ):
        command = option(command)
    return command


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, IncompleteRunError) as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            raise click.ClickException(f"{error}. Free some space or mend the path, and run again.") from error
        except KeyboardInterrupt:
            click.echo("Interrupted. Finished work is kept, and the same command goes on from there.", err=True)
            ctx.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="earnings-lhotse")
def main() -> None:
    """Word-aligned Lhotse and NeMo data from long recordings and their transcripts.

    \b
    Example:
      earnings-lhotse download earnings21 corpora --subset eval10
      earnings-lhotse prepare corpora/earnings21 data --subset eval10
      earnings-lhotse review data
    """
    atexit.register(gc.freeze)  # or Python spends most of a second on collecting torch before it exits


@main.command()
@click.argument("corpus_dir", type=_PATH)
@click.argument("output_dir", type=_PATH)
@_selection
@_shared_options()
def prepare(corpus_dir: Path, output_dir: Path, **flags: Any) -> None:
    """Align Earnings-21 or Earnings-22, and write manifests.

    \b
    Example:
      earnings-lhotse prepare corpora/earnings22 data --segment-by speaker --max-duration 40
    """
    from earnings_lhotse import recipes
    from earnings_lhotse.pipeline import run

    chosen = {name: flags.pop(name) for name in ("subset", "dataset_type", "calls", "test_mode", "verbatim", "repair")}
    with _options(flags) as options:
        run.prepare(partial(recipes.earnings, corpus_dir, **chosen), output_dir, options, click.echo)


@main.command()
@click.argument("corpus_dir", type=_PATH)
@click.argument("output_dir", type=_PATH)
@click.option("-p", "--dataset-parts", multiple=True, help="train, dev-spk-dep, ...  [default: those present]")
@click.option("--tier", type=click.Choice(["orig", "filt", "verb", "rev"]), help="[default: verb for train, else rev]")
@click.option("--realign", is_flag=True, help="Align the text with the model, in place of the corpus's own times.")
@click.option("--max-cer", type=float, help="Leave out speeches whose listed cer is higher.")
@_shared_options(audio_format="flac")
def prepare_europarl(corpus_dir: Path, output_dir: Path, **flags: Any) -> None:
    """Write manifests for Europarl-ASR.

    \b
    Example:
      earnings-lhotse prepare-europarl Europarl-ASR data -p train --tier orig --realign --keep agreed
    """
    from earnings_lhotse import recipes
    from earnings_lhotse.pipeline import run

    chosen = {name: flags.pop(name) for name in ("dataset_parts", "tier", "realign", "max_cer")}
    with _options(flags) as options:
        run.prepare(partial(recipes.europarl, corpus_dir, **chosen, options=options), output_dir, options, click.echo)


@main.command()
@click.argument("source", metavar="INPUT", type=_PATH)
@click.argument("output_dir", type=_PATH)
@_shared_options()
def align(source: Path, output_dir: Path, **flags: Any) -> None:
    """Align your own recordings.

    INPUT is a NeMo manifest, a Lhotse cuts file, or a folder of audio files with same-named .txt files.

    \b
    Example:
      earnings-lhotse align my_calls data --verbatimize
    """
    from earnings_lhotse import recipes
    from earnings_lhotse.pipeline import run

    with _options(flags) as options:
        run.prepare(partial(recipes.recordings, source), output_dir, options, click.echo)


@main.command()
@click.argument("corpus_dir", type=_PATH)
@_selection
def check(corpus_dir: Path, **flags: Any) -> None:
    """List every problem in a copy of Earnings or Europarl-ASR. Loads no model.

    \b
    Example:
      earnings-lhotse check corpora/earnings21 --subset eval10
    """
    from earnings_lhotse import recipes
    from earnings_lhotse.corpora.europarl.layout import find_root
    from earnings_lhotse.pipeline.check import describe

    with TemporaryDirectory() as scratch:
        if find_root(corpus_dir):
            corpus = recipes.europarl(corpus_dir, Path(scratch), (), None, False, None, Options())
        else:
            corpus = recipes.earnings(corpus_dir, Path(scratch), **flags)
        for line in describe(corpus):
            click.echo(line)


@main.command()
@click.argument("corpus", type=click.Choice(["earnings21", "earnings22", "europarl-asr"]))
@click.argument("target_dir", type=_PATH, default=".")
@click.option("--subset", type=click.Choice(["full", "eval10", "subset10"]), default="full", help="For Earnings.")
@click.option("--language-model", is_flag=True, help="For Europarl-ASR: its n-gram model too.")
def download(corpus: str, target_dir: Path, subset: str, language_model: bool) -> None:
    """Fetch a corpus, or resume fetching it, and print its folder.

    \b
    Example:
      earnings-lhotse download earnings22 corpora --subset subset10
    """
    from earnings_lhotse import download_earnings, download_europarl_asr

    if corpus == "europarl-asr":
        click.echo(download_europarl_asr(target_dir, language_model))
    else:
        click.echo(download_earnings(target_dir, corpus, subset))


@main.command()
@click.argument("output_dir", type=_PATH)
@click.option("--format", "format", type=click.Choice(EXPORT_FORMATS), required=True)
@click.option("--part", help="Only this part, such as full or full_speaker.  [default: every part]")
@click.option("--to", type=_PATH, help="The folder to write in.  [default: OUTPUT_DIR/export]")
@click.option("--shard-size", type=click.IntRange(1), default=1000, show_default=True, help="Cuts a shard.")
def export(output_dir: Path, **flags: Any) -> None:
    """Write prepared data in another format. Loads no model.

    \b
    Example:
      earnings-lhotse export data --format shar
    """
    from earnings_lhotse.exports import formats

    for path in formats.export(output_dir, **flags):
        click.echo(path)


@main.command()
@click.argument("corpus_dir", type=_PATH)
@click.argument("output_file", type=_PATH)
@click.option("--split", type=click.Choice(["train", "dev", "test"]), default="train", show_default=True)
@click.option("--form", type=click.Choice(["prepro", "raw"]), default="prepro", show_default=True)
def europarl_text(corpus_dir: Path, output_file: Path, split: str, form: str) -> None:
    """Write Europarl-ASR's language-model text as one file.

    \b
    Example:
      earnings-lhotse europarl-text Europarl-ASR train.txt
    """
    from earnings_lhotse import europarl_asr_text
    from earnings_lhotse.files import replacing

    with replacing(output_file) as partial_file, partial_file.open("w", encoding="utf-8") as out:
        out.writelines(line + "\n" for line in europarl_asr_text(corpus_dir, split, form))


@main.command()
@click.argument("output_dir", type=_PATH)
@click.option("--part", help="Only this part, such as full or full_speaker.  [default: every part]")
def review(output_dir: Path, part: str | None) -> None:
    """Write an HTML report in which to see and hear the result.

    \b
    Example:
      earnings-lhotse review data
    """
    from earnings_lhotse.review.site import write_review

    for path in write_review(output_dir, part):
        click.echo(path)


@main.command()
@click.argument("output_dir", type=_PATH)
def relocate(output_dir: Path) -> None:
    """Point the manifests of a prepared folder at its audio, after the folder has moved.

    \b
    Example:
      earnings-lhotse relocate data
    """
    from earnings_lhotse.exports.relocation import relocate

    for path in relocate(output_dir):
        click.echo(path)


@contextmanager
def _options(flags: dict[str, Any]) -> Iterator[Options]:
    if not (scheduler := flags.pop("scheduler")):
        yield Options(**flags)
        return
    try:
        from distributed import Client

        client = Client(scheduler)
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Install this package with its [dask] extra.") from error
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler} ({error}). Check the address.") from error
    with client:
        yield Options(**flags, executor=client.get_executor(pure=False))
