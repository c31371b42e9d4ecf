"""Fine-tune a NeMo CTC model from our loader.

    earnings-lhotse prepare CORPUS data --text-form spoken --no-preserve-punctuation --no-preserve-capitalization
    python recipes/earnings/finetune.py MODEL.nemo data/earnings21_cuts_full.jsonl.gz tuned.nemo

The Earnings calls are public benchmarks: a model trained on them can no longer be judged on them.
"""

from itertools import chain, islice, repeat

import click
import torch
from nemo.collections.asr.models import ASRModel

from earnings_lhotse import make_dataloader


@click.command(help=__doc__)
@click.argument("checkpoint")
@click.argument("cuts")
@click.argument("output")
@click.option("--steps", default=1000)
@click.option("--learning-rate", default=1e-5)
@click.option("--batch-duration", default=100.0)
def main(checkpoint: str, cuts: str, output: str, steps: int, learning_rate: float, batch_duration: float) -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    model = ASRModel.restore_from(checkpoint, map_location=device).train()
    optimizer = torch.optim.AdamW(model.parameters(), learning_rate)
    loader = make_dataloader(cuts, batch_duration=batch_duration, tokenizer=model.tokenizer, speed_perturbation=True)

    for step, batch in enumerate(islice(chain.from_iterable(repeat(loader)), steps)):
        audio, audio_lens, tokens, tokens_lens = (
            batch[key].to(device) for key in ("audio", "audio_lens", "tokens", "tokens_lens")
        )
        log_probs, frames, _ = model(input_signal=audio, input_signal_length=audio_lens)
        loss = model.loss(log_probs=log_probs, targets=tokens, input_lengths=frames, target_lengths=tokens_lens)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        print(f"step {step} loss a second {loss.item() / audio_lens.float().mean().item() * 16000:.3f}")
    model.save_to(output)


if __name__ == "__main__":
    main()
