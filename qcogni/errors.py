"""The one error that users are meant to see."""


class InputError(ValueError):
    """A refusal. The message names the cause in plain words, and is shown without a traceback."""
