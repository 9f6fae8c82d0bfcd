"""Sources: the numbered runs of input files that give documents their positions."""

from collections.abc import Callable

from pydantic import BaseModel, Field


class InputFile(BaseModel):
    # May hold credentials or personal data, so it is never stored with a snapshot.
    address: str = Field(default="", exclude=True)
    name: str
    key: str  # a hash of the address
    size: int | None = None
    version: str | None = None  # changes when the content does
    skip: int = 0  # records that an earlier source has read already
    path: str | None = None  # within its input folder, where that is its document's id
    fields: dict[str, str] | None = None  # what its neighbours tell about it


class Source(BaseModel):
    """One large file, or a run of small ones."""

    number: int
    files: list[InputFile]
    weight: float  # its part of the work, in bytes where sizes are known
    text_field: str = "text"
    id_field: str = "id"
    note: str | None = None  # such as that it is a retry
    share: float = 1.0  # of its records, in a sampled run


class Problem(BaseModel):
    """Something wrong with an input file that the user must hear of."""

    file_key: str
    message: str
    # Set where the file was not read to its end: the record from which another try goes on.
    unread_from: int | None = None
    may_pass: bool = False  # the cause lies outside the file, so the same command tries again
    at_fault: bool = True  # and not merely set aside with the file that is

    def masked(self, mask: Callable[[str], str]) -> "Problem":
        return self.model_copy(update={"message": mask(self.message)})
