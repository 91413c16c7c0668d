"""The exceptions that user input can cause."""

# The shell's exit status for SIGINT. Click's default, 1, is the status that reports a wrong step.
INTERRUPTED_STATUS = 130


class WorkingsError(Exception):
    """Invalid or unsupported input. The message names the cause and the remedy."""


class LimitError(WorkingsError):
    """Input that exceeds a documented limit on size, nesting depth or operation count."""
