"""Where stores go that were given no name."""

import os
import tempfile
import time
from pathlib import Path
from typing import Any

import platformdirs

from extsearch_storage import folder as folders
from extsearch_storage.errors import StoreError
from extsearch_storage.store import Store, StoreLimits

_IN_TEMP = "extsearch-unnamed-"


def cache_folder() -> Path:
    return platformdirs.user_cache_path("extsearch") / "stores"


def store_name() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"


def scratch_name() -> str:
    return f"verify-{os.urandom(4).hex()}"


class UnnamedStore(Store):
    """Its place is chosen if it is ever written, so a short run needs none."""

    def __init__(self, name: str, limits: StoreLimits) -> None:
        super().__init__(Path(name), limits)

    def create(self, *prefixes: bytes, **options: Any) -> None:
        self.folder = _local_folder(self.folder.name)
        super().create(*prefixes, **options)


def _local_folder(name: str) -> Path:
    """A home folder is often on a network, where LMDB cannot work."""
    try:
        folders.require_local(cache_folder())
        (cache_folder() / name).mkdir(parents=True, exist_ok=True)
        return cache_folder() / name
    except (StoreError, OSError) as unfit:
        folder = Path(tempfile.gettempdir(), _IN_TEMP + name)
        try:
            folders.require_local(folder)
        except StoreError:
            raise StoreError(f"{unfit}; name one with --store DIR or XDG_CACHE_HOME") from None
    folder.mkdir(mode=0o700)
    return folder


def unnamed(pattern: str = "*") -> list[Path]:
    """The folders of such stores."""
    in_temp = Path(tempfile.gettempdir()).glob(_IN_TEMP + pattern)
    found = [*cache_folder().glob(pattern), *in_temp]
    return sorted(folder for folder in found if os.access(folder, os.R_OK | os.X_OK))


def scratch_folders() -> list[Path]:
    return unnamed("verify-" + "[0-9a-f]" * 8)
