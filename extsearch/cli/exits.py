"""Exit statuses. The highest that applies wins."""

DECIDED = 0
REJECTED = 1  # by `check` or `verify`
BAD_INPUT = 2
ABORTED = 3
NO_RESOURCE = 4
INTERRUPTED = 130
CLOSED_PIPE = 141
