"""How much memory a search may still share out."""

from extsearch.options import Resources
from extsearch_storage.system import resident_bytes


def spare_memory(resources: Resources, margin: int) -> int:
    """What `--memory` leaves now. Ask once the kernels are compiled, since that takes memory."""
    return resources.memory - resident_bytes(trim_above=resources.memory // 3) - margin
