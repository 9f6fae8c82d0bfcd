"""Files and folders on the Hugging Face hub: `hf://OWNER/NAME[/PATH]`, or `hf://datasets/OWNER/NAME[/PATH]`."""

import hashlib
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from sakin.core.folders import cache_folder

# Of a whole model, the other frameworks' copies are left out.
_MODEL_FILES = ("*.json", "*.safetensors", "*.txt", "*.model")
_OLDER_WEIGHTS = "pytorch_model*.bin"


def download(address: str) -> Path:
    """Once: a later change on the hub does not reach a cache that has the files. Raises OSError or ValueError."""
    steps = address.removeprefix("hf://").strip("/").split("/")
    kind = "dataset" if steps[0] == "datasets" else "model"
    owner, name, *within = steps[kind == "dataset" :]
    path, folder = "/".join(within), cache_folder() / "downloads" / hashlib.sha256(address.encode()).hexdigest()[:16]
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            _download(f"{owner}/{name}", kind, path, Path(scratch, "files"))
            with suppress(OSError):  # another process was quicker
                Path(scratch, "files").rename(folder)
    return folder / path if (folder / path).is_file() else folder


def _download(repository: str, kind: str, path: str, folder: Path) -> None:
    from huggingface_hub import snapshot_download  # slow to import

    def fetch(*patterns: str) -> None:
        snapshot_download(repository, repo_type=kind, allow_patterns=list(patterns), local_dir=folder)

    if path or kind == "dataset":
        fetch(path or "*", f"{path}/*")
    else:
        fetch(*_MODEL_FILES)
        if not any(folder.glob("*.safetensors")):
            fetch(_OLDER_WEIGHTS)
    shutil.rmtree(folder / ".cache", ignore_errors=True)
    if not any(file.is_file() for file in folder.rglob("*")):
        raise FileNotFoundError(0, "the repository has no such file")
