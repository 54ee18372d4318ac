"""Stop small searches in every way, and fail each of their writes. No result or store may be lost.

Limits are made tiny, so that a small search spills, splits and commits many times.

    python -m tools.survive --kills 1000
"""

from tools.survive.limits import tiny_limits as tiny_limits
