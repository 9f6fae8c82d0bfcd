"""The part of the tree that holds text, with each chain of wrappers folded into one node."""

from typing import NamedTuple

import numpy as np

from sakin.stages.extract.native.blocks import ELEMENT
from sakin.stages.extract.native.page import Page
from sakin.stages.extract.native.scanner import Table
from sakin.text.compiler import compiled


class Outline(NamedTuple):
    """Nodes 0 to n-1 are the n blocks; then come the elements that hold several, the root first."""

    above: Table  # each node's parent; the root is its own
    elements: Table  # every element with a block in it, parents first
    node_of: Table  # for each of those, the node that it is folded into


@compiled
def outline_of(page: Page) -> Outline:
    parent, homes = page.tree.parent, page.blocks.rows[:, ELEMENT]
    blocks = len(homes)
    held, some_block = np.zeros(len(parent), np.int32), np.zeros(len(parent), np.int32)
    for block, home in enumerate(homes):
        held[home], some_block[home] = held[home] + 1, block
    for element in range(len(parent) - 1, 0, -1):
        if held[element]:
            held[parent[element]] += held[element]
            some_block[parent[element]] = some_block[element]
    above, group = np.empty(2 * blocks + 1, np.int32), np.empty(len(parent), np.int32)
    elements, node_of = np.empty(len(parent), np.int32), np.empty(len(parent), np.int32)
    above[blocks] = group[0] = blocks
    nodes, count = blocks + 1, 0
    for element in range(1, len(parent)):
        if not held[element]:
            continue
        group[element] = group[parent[element]]
        if 1 < held[element] < held[parent[element]]:
            above[nodes], group[element] = group[element], nodes
            nodes += 1
        elements[count], node_of[count] = element, some_block[element] if held[element] == 1 else group[element]
        count += 1
    for block, home in enumerate(homes):
        above[block] = group[home]
    return Outline(above[:nodes], elements[:count], node_of[:count])
