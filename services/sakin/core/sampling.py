"""Seeded choices that depend on nothing but what is being chosen."""

from xxhash import xxh3_64_intdigest

DROP_SAMPLES = 20  # texts kept for each reason in each part
SAMPLE_CHARACTERS = 10_000


def draw(seed: int, purpose: bytes, number: int) -> float:
    """A number in [0, 1) that is spread evenly over the numbers asked about."""
    return (xxh3_64_intdigest(purpose + number.to_bytes(8, "little"), seed) >> 11) / 2**53


def sample_rank(seed: int, position: int) -> float:
    """The drops that rank lowest keep their text."""
    return draw(seed, b"drop", position)
