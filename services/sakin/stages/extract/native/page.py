"""A page, parsed as far as its blocks."""

from typing import NamedTuple

import numpy as np

from sakin.stages.extract.native.blocks import Blocks, cut_blocks
from sakin.stages.extract.native.context import contexts
from sakin.stages.extract.native.fields import field_spans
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
def _parse(html: Bytes, most_tags: int, quote_markup: bool, quote_code: bool) -> Page:
    scanned = scan(html, most_tags)
    tree = build_tree(scanned.tags)
    flags = contexts(scanned, tree)
    return Page(scanned, tree, cut_blocks(scanned, tree, flags, quote_markup, quote_code), field_spans(scanned, flags))


def parse(html: bytes, most_tags: int = 10**7, *, quote_markup: bool = True, quote_code: bool = False) -> Page:
    return _parse(np.frombuffer(html, np.uint8), most_tags, quote_markup, quote_code)
