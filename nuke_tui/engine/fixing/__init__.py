"""The one fixing machine. A fix is a commit on no branch until it has passed, so to roll it back is to drop it."""
