"""Works out, for the files of a folder, which repository each belongs to and what its licence files say."""

import csv
import re
from collections import defaultdict
from collections.abc import Sequence
from email.parser import Parser
from functools import cache
from pathlib import Path, PurePosixPath

from sakin.core.source import InputFile
from sakin.stores.files import is_remote, open_file
from sakin.text.licenses import UNKNOWN, all_of, license_of
from sakin.text.programming import PROSE, language_of

_LICENSE_FILE = re.compile(r"(?:[A-Z\d]+[-_])?(?i:(?:un)?licen[cs]e|copying)(?:[-_.][\w.-]*)?")
_ORIGIN = re.compile(
    r'\[remote "origin"\][^\[]*?url\s*=\s*(?:\w+://)?(?:[^/\s]*@)?[^/:\s]*(?::\d+)?[:/](\S+?)(?:\.git)?/?\s'
)
_MOST_BYTES = 1 << 22
_TOP = PurePosixPath()

Place = tuple[PurePosixPath, dict[str, str]]  # a repository's root, and its fields


def _read(address: str) -> str:
    try:
        with open_file(address) as file:
            return file.read(_MOST_BYTES).decode(errors="replace")
    except OSError:
        return ""  # the reader names the cause


def _is_license_file(path: PurePosixPath) -> bool:
    in_manual = path.parent.name in ("doc", "docs", "source") and not path.name.startswith(("LICEN", "COPY"))
    return (
        bool(_LICENSE_FILE.fullmatch(path.name)) and not in_manual and language_of(path.name).name in (PROSE, "unknown")
    )


def _license_in(addresses: Sequence[str]) -> str:
    """Each of them must be allowed, since nothing tells which covers what."""
    return all_of([license_of(_read(address)) or UNKNOWN for address in addresses])


class _Tree:
    def __init__(self, files: dict[PurePosixPath, InputFile]) -> None:
        self._license_files = defaultdict(list)
        self._addresses: dict[PurePosixPath, str] = {}
        for path, file in files.items():
            if _is_license_file(path):
                self._license_files[path.parent].append(file.address)
            for up, folder in enumerate(path.parents if path.parent not in self._addresses else (), 1):
                self._addresses.setdefault(folder, file.address.rsplit("/", up)[0])
        self.describe = cache(self._describe)
        self._license = cache(lambda folder: _license_in(self._license_files[folder]))
        self._git_name = cache(self._find_git_name)

    def _describe(self, folder: PurePosixPath) -> Place:
        """A repository's root has `.git`, or else is the highest folder with a licence, or else a first-level one."""
        line = [folder, *folder.parents]
        licensed = [each for each in line if each in self._license_files]
        root = next((each for each in line if self._git_name(each) is not None), None)
        root = root or (licensed[-1] if licensed else line[max(len(line) - 2, 0)])
        name = self._git_name(root) or (str(root) if root != _TOP else self._addresses[root].rpartition("/")[2])
        covered = licensed and licensed[0].is_relative_to(root)
        return root, {"repo": name} | ({"license": self._license(licensed[0])} if covered else {})

    def _find_git_name(self, folder: PurePosixPath) -> str | None:
        """`owner/name` of its origin; empty if it has none, and None if it is no clone."""
        address = f"{self._addresses[folder]}/.git"
        if is_remote(address) or not Path(address).exists():
            return None
        origin = _ORIGIN.search(_read(f"{address}/config"))
        return origin[1] if origin else ""


def _installed_packages(
    files: dict[PurePosixPath, InputFile],
) -> dict[PurePosixPath, Place]:
    """Python keeps a package's licence apart from its code, beside a list of its files."""
    described: dict[PurePosixPath, Place] = {}
    for path, record in files.items():
        if path.name == "RECORD" and path.parent.suffix == ".dist-info" and path.with_name("METADATA") in files:
            about = Parser().parsestr(_read(files[path.with_name("METADATA")].address), headersonly=True)
            root, info = path.parent.parent, path.parent
            owned = [root / row[0] for row in csv.reader(_read(record.address).splitlines()) if row]
            texts = sorted(
                (len(each.parts), len(each.name), files[each].address)
                for each in owned
                if each in files and _is_license_file(each) and each.is_relative_to(info)
            )
            stated = str(about["License"] or "").strip()
            license = (
                about["License-Expression"]
                or (license_of(_read(texts[0][2])) if texts else None)
                or license_of(stated)
                or (stated if len(stated) < 100 else UNKNOWN)
            )
            fields = {"repo": str(about["Name"] or info.stem)} | ({"license": str(license)} if license else {})
            described |= dict.fromkeys(owned, (root, fields))
    return described


def describe_repositories(files: Sequence[InputFile]) -> None:
    """Gives each file of an input folder the fields `repo`, `license`, and `path` in the repository."""
    by_path = {PurePosixPath(file.path): file for file in files if file.path}
    tree, installed = _Tree(by_path), _installed_packages(by_path)
    for path, file in by_path.items():
        root, fields = installed.get(path) or tree.describe(path.parent)
        file.fields = fields | {"path": "/".join(path.parts[len(root.parts) :])}
