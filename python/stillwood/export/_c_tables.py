"""A list of numbers as a C function from an index to a value, in little flash and with no loss.

Values that are all alike, or count up, need no array. Those that often repeat are stored once, with
a place for each index. Doubles are stored as floats if all are floats, and whole numbers in as many
bytes as the largest needs, or in as many bits if that saves enough to be worth the shifts.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stillwood.export._c_text import array, function, number, type_name


class Array(NamedTuple):
    name: str
    items: NDArray[Any]
    #: If they are packed into these items, the bits of each whole number; else 0.
    width: int = 0

    def at(self, prefix: str, index: str) -> str:
        if self.width:
            return f"{prefix}_unpack({self.name}, {self.width}, {index})"
        return f"{self.name}[{index}]"

    def definition(self) -> str:
        dtype, items = self.items.dtype, self.items.tolist()
        literals = (f"0x{item:08x}" if self.width else number(item, dtype) for item in items)
        return array(f"static const {type_name(dtype)} {self.name}[{len(items)}]", literals)


def table(prefix: str, label: str, values: NDArray[Any]) -> tuple[str, list[Array]]:
    """The source of the function PREFIX_LABEL, and the arrays that it defines."""
    name, whole = f"{prefix}_{label}", values.dtype.kind != "f"
    returned = np.dtype(np.uint32) if whole else values.dtype
    head = f"static {type_name(returned)} {name}(uint32_t i)"
    distinct, places = np.unique(values, return_inverse=True)
    if len(distinct) <= 1:
        only = number(distinct[0] if len(distinct) else 0, returned)
        return function(head, "(void)i;", f"return {only};"), []
    if whole and np.array_equal(values, np.arange(len(values))):
        return function(head, "return i;"), []
    direct = [_stored(f"{name}_data", values)]
    pooled = [_stored(f"{name}_places", places), _stored(f"{name}_pool", distinct)]
    arrays = min(direct, pooled, key=lambda some: sum(one.items.nbytes for one in some))
    read = "i"
    for one in arrays:
        read = one.at(prefix, read)
    if not whole and arrays[-1].items.dtype != returned:
        read = f"(double){read}"
    texts = [*(one.definition() for one in arrays), function(head, f"return {read};")]
    return "\n".join(texts), arrays


def _stored(name: str, values: NDArray[Any]) -> Array:
    if values.dtype.kind == "f":
        with np.errstate(over="ignore"):
            single = values.astype(np.float32)
        return Array(name, single if np.array_equal(single, values) else values)
    largest = int(values.max())
    plain, width = values.astype(np.min_scalar_type(largest)), largest.bit_length()
    if plain.nbytes - len(values) * width / 8 < max(plain.nbytes / 4, 200):
        return Array(name, plain)
    bits = np.unpackbits(values.astype("<u4")[:, None].view(np.uint8), 1, width, "little").ravel()
    words = np.packbits(np.pad(bits, (0, -len(bits) % 32)), bitorder="little").view("<u4")
    return Array(name, words.astype(np.uint32), width)
