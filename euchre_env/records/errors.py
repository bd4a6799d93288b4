"""The error of this package."""

from euchre_env.errors import EuchreError


class RecordError(EuchreError):
    """A record that cannot be read or written. An illegal deal is a finding, not this error."""
