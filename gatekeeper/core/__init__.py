"""The decision: events and policies in, a verdict and its changes out. It does no I/O."""
