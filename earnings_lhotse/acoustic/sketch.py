"""A rough, quick listener: the default model's first layers, under a small CTC head that hears phones.

Early layers know sounds long before they know spellings, which is why the head's units are phones.
`tools/train_sketch.py` makes the head, and docs/alignment.md says what it is trusted with.
"""

from pathlib import Path

from safetensors import safe_open
from torch import Tensor, nn

from earnings_lhotse.acoustic.conformer import Conformer
from earnings_lhotse.acoustic.model import AcousticModel
from earnings_lhotse.phones.lexicon import PHONES, SILENCE, pronounce

HEAD_FILE = Path(__file__).with_name("sketch.safetensors")
DEPTH = 3
_SPLIT = 2  # head frames to a model frame: speech has more phones a second than the model has frames


class Head(nn.Module):
    def __init__(self, width: int = 1024, hidden: int = 192) -> None:
        super().__init__()
        self.narrow = nn.Linear(width, hidden)
        self.mixers = nn.ModuleList(nn.Conv1d(hidden, hidden, 3, padding=1) for _ in range(2))
        self.dropout = nn.Dropout(0.15)
        self.phones = nn.Linear(hidden, _SPLIT * len(PHONES))

    def forward(self, states: Tensor) -> Tensor:
        """(batch, frames, width) -> (batch, 2 * frames, phones). Centring each window takes out the voice."""
        x = self.narrow(self.dropout(states - states.mean(1, keepdim=True))).mT
        for mixer in self.mixers:
            x = x + mixer(self.dropout(nn.functional.gelu(x)))
        return self.phones(x.mT).reshape(len(x), -1, len(PHONES))


class Sketch:
    num_units, blank = len(PHONES), SILENCE

    def __init__(self, model: Conformer, head: Head) -> None:
        self._model, self._head = model, head.to(model.device).eval()
        self.device = model.device
        self.frame_samples = model.frame_samples // _SPLIT

    @staticmethod
    def encode(text: str) -> list[int]:
        return [phone for word in text.split() for phone in pronounce(word)[0]]

    def decode(self, units: list[int]) -> str:
        return " ".join(PHONES[unit] for unit in units)

    def logits(self, samples: Tensor) -> Tensor:
        return self._head(self._model.hidden_states(samples, DEPTH))


def sketch_of(model: AcousticModel) -> Sketch | None:
    """The sketch for `model`, if the head was trained on these very weights."""
    with safe_open(HEAD_FILE, "pt") as file:
        if not isinstance(model, Conformer) or model.fingerprint != file.metadata()["fingerprint"]:
            return None
        head = Head()
        head.load_state_dict({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
    return Sketch(model, head)
