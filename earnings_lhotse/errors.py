"""The errors that users are meant to read."""


class InputError(ValueError):
    """A file or an option cannot be used. The message names the file, the fault and the remedy."""


class ModelError(InputError):
    """The model or its device cannot be used, so no recording could be aligned."""


class IncompleteRunError(RuntimeError):
    """Some recordings failed. The others are stored, so the same call goes on from there."""

    def __init__(self, message: str, failures: dict[str, str]) -> None:
        super().__init__(message)
        self.failures = failures
