// Small trees over rows coded as bytes, with one row in each byte of a vector.
//
// A tree's leaves are numbered from the left, and each row holds the number of the first leaf below
// the node that it has reached. Tests come in preorder, so the rows at a test are just those that
// hold its first leaf. Those that it sends right get the first leaf of its right child. Every test
// is thus put to every row, with no branch and no gather.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "stillwood/simd/pack.hpp"

namespace stillwood::detail {

/// The rows that the kernel takes at once: the length of each column of codes.
inline constexpr std::size_t byte_rows = 256;

/// A row goes right if its code and `mask`, as a signed byte, is above `bound`. Each byte is held
/// four times over, so that a plain load can fill a vector with it.
struct ByteTest {
  std::uint32_t column;
  std::uint32_t mask;
  std::uint32_t bound;
  std::uint32_t first_leaf;
  std::uint32_t first_right_leaf;
};

inline std::uint32_t four_of(int byte) { return 0x01010101U * static_cast<std::uint8_t>(byte); }

}  // namespace stillwood::detail

#define STILLWOOD_KERNEL_FILE "stillwood/simd/byte_trees.inc"
#include "stillwood/simd/each_level.inc"
