"""Describes each block by where a mass of content lies around it: the page's prose, or what a forest has found."""

import numpy as np

from sakin.stages.extract.native.shape import LENGTH, SHORTEST_PROSE, Floats, Shape, sum_upwards
from sakin.text.compiler import compiled

LEVELS = 4  # of ancestors
NEIGHBOURS = (-2, -1, 1, 2)
_WINDOWS = (3, 12)
MASS_FEATURES = 13 + 2 * LEVELS + len(NEIGHBOURS) + 2 * len(_WINDOWS)

_ONE = np.float32(1)


@compiled
def shift(values: Floats, offset: int, shifted: Floats) -> None:
    for block in range(len(values)):
        shifted[block] = values[block + offset] if 0 <= block + offset < len(values) else -1


@compiled
def _running_sum(values: Floats) -> Floats:
    sums = np.zeros(len(values) + 1, np.float32)
    for at, value in enumerate(values):
        sums[at + 1] = sums[at] + value
    return sums


@compiled
def _distances_to_strong(mass: Floats, before: Floats, after: Floats) -> None:
    since = until = 1000
    for block in range(len(mass)):
        mirrored = len(mass) - 1 - block
        before[block], after[mirrored] = since, until
        since = 1 if mass[block] >= 2 * SHORTEST_PROSE else min(since + 1, 1000)
        until = 1 if mass[mirrored] >= 2 * SHORTEST_PROSE else min(until + 1, 1000)


@compiled
def describe_mass(shape: Shape, mass: Floats, features: Floats) -> None:
    """Fills MASS_FEATURES rows. `mass` is the characters of each block that count as content."""
    above, template, lengths, blocks = shape.outline.above, shape.template, shape.of_text[LENGTH], len(mass)
    held, length, density = sum_upwards(above, mass), sum_upwards(above, lengths), mass / lengths
    whole, mass_before, length_before = held[blocks] + _ONE, _running_sum(mass), _running_sum(lengths)
    direct, alike_mass, alike_length = np.zeros((3, len(above)), np.float32)
    for block in range(blocks):
        direct[above[block]] += mass[block]
        direct[above[above[block]]] += mass[block] / 2
        alike_mass[template[block]] += mass[block]
        alike_length[template[block]] += lengths[block]
    # For each node: the richest container around it, and the share of the smallest that holds half the mass.
    best, richest, majority = direct.max() + _ONE, direct.copy(), np.ones(len(above), np.float32)
    for node in range(blocks + 1, len(above)):
        richest[node] = max(direct[node], richest[above[node]] if above[node] != blocks else 0)
        majority[node] = held[node] / whole if 2 * held[node] > whole else majority[above[node]]
    core, heaviest = majority.min(), alike_mass.max() + _ONE
    _distances_to_strong(mass, features[11], features[12])
    for block in range(blocks):
        parent, kind = above[block], template[block]
        described = (
            density[block],
            mass[block] / whole,
            mass_before[block] / whole,
            whole,
            direct[parent] / best,
            richest[parent] / best,
            majority[parent] - core,
            core,
            alike_mass[kind] / whole,
            alike_mass[kind] / heaviest,
            alike_mass[kind] / alike_length[kind],
        )
        for number, value in enumerate(described):
            features[number, block] = value
        node, at = block, 13
        for _ in range(LEVELS):
            node = above[node]
            features[at, block], features[at + 1, block] = held[node] / whole, held[node] / length[node]
            at += 2
        for reach in _WINDOWS:
            for first, last in ((max(block - reach, 0), block), (block + 1, min(block + 1 + reach, blocks))):
                features[at, block] = (mass_before[last] - mass_before[first]) / (
                    length_before[last] - length_before[first] + 1
                )
                at += 1
    for number, offset in enumerate(NEIGHBOURS):
        shift(density, offset, features[MASS_FEATURES - len(NEIGHBOURS) + number])
