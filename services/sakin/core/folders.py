"""Where sakin keeps what it can make or fetch again."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("SAKIN_CACHE") or platformdirs.user_cache_dir("sakin"))
