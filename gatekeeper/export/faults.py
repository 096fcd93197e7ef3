"""Why records did not reach the collector."""


class BadSetting(Exception):
    """Waiting will not help."""


class NotSent(Exception):
    """The records are still to be sent."""


class TooLarge(NotSent):
    """Fewer at a time may get through."""
