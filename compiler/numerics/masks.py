"""Sets of small numbers as the bits of an integer."""

from collections.abc import Iterator, Sequence

import numpy as np

from prefdsl.ir.arrays import Bools, Ints


def bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def to_mask(members: Ints) -> int:
    return sum(1 << member for member in set(members.tolist()))


def to_flags(mask: int, count: int) -> Bools:
    return np.asarray(flag_rows([mask], count)[0])


def flag_rows(masks: Sequence[int], count: int) -> Bools:
    size = count // 8 + 1
    packed = np.frombuffer(b"".join(mask.to_bytes(size, "little") for mask in masks), np.uint8)
    flags = np.unpackbits(packed.reshape(-1, size), axis=1, count=count, bitorder="little")
    return flags.view(np.bool_)


def row_masks(flags: Bools) -> list[int]:
    packed = np.packbits(flags, axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in packed]
