"""The errors that a person is meant to read."""


class NukeError(Exception):
    """Bad usage, settings or repository. The message names the cause and, where it can, the cure."""


class NothingToDoError(NukeError):
    """The request is sound and empty, such as a diff with no change in it. Not a failure, and never "clean"."""
