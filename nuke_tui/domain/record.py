"""The base of every stored value."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Immutable, so that a shallow copy of the state can be read from another thread."""

    # Building a validator on first use keeps start-up short: most commands need few of them.
    model_config = ConfigDict(frozen=True, defer_build=True)
