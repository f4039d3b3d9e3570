"""What one server takes on."""

from typing import NamedTuple


class Limits(NamedTuple):
    megabytes: int = 10
    """Of a body, both as it is sent and unzipped."""
    requests: int = 64
    """Those that are being read, waiting or running."""
    records: int = 10_000
    upload_seconds: float = 60
    """A stalled client would otherwise keep its place, and hold up a shutdown, for ever."""
