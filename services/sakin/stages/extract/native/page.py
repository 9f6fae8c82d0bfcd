"""A page, parsed as far as its blocks."""

from typing import NamedTuple

import numpy as np

from sakin.stages.extract.native.blocks import Blocks, cut_blocks
from sakin.stages.extract.native.context import contexts
from sakin.stages.extract.native.fields import field_spans
from sakin.stages.extract.native.hints import hints_of
from sakin.stages.extract.native.names import Bytes
from sakin.stages.extract.native.scanner import Scan, Table, scan
from sakin.stages.extract.native.tree import Tree, build_tree
from sakin.text.compiler import compiled


class Page(NamedTuple):
    scanned: Scan
    tree: Tree
    blocks: Blocks
    fields: Table

    @property
    def tag_count(self) -> int:
        return len(self.scanned.tags) - 2


@compiled
def _parse(html: Bytes, most_tags: int) -> Page:
    scanned = scan(html, most_tags)
    tree, hints = build_tree(scanned.tags), hints_of(scanned)
    flags = contexts(scanned, tree, hints)
    return Page(scanned, tree, cut_blocks(scanned, tree, flags, hints), field_spans(scanned, flags))


def parse(html: bytes, most_tags: int = 10**7) -> Page:
    return _parse(np.frombuffer(html, np.uint8), most_tags)
