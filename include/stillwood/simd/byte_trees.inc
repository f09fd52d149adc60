// See byte_trees.hpp.

/// Writes the leaf of each of `byte_rows` rows.
inline void walk_byte_tree(const ByteTest* tests, std::size_t n_tests, const std::int8_t* codes,
                           std::uint8_t* leaves) {
  constexpr std::size_t width = 8 * STILLWOOD_WIDTH;
  using Bytes = VectorOf<std::int8_t, width>::Type;
  using Words = VectorOf<std::uint32_t, width / 4>::Type;
  constexpr std::size_t n_vectors = byte_rows / width < 8 ? byte_rows / width : 8;
  for (std::size_t first = 0; first < byte_rows; first += n_vectors * width) {
    Bytes held[n_vectors] = {};
    for (const ByteTest* test = tests; test != tests + n_tests; ++test) {
      const std::int8_t* const column = codes + test->column * byte_rows + first;
      const auto mask = (Bytes)(Words{} + test->mask);
      const auto bound = (Bytes)(Words{} + test->bound);
      const auto here = (Bytes)(Words{} + test->first_leaf);
      const auto right = (Bytes)(Words{} + test->first_right_leaf);
#pragma GCC unroll 8
      for (std::size_t v = 0; v < n_vectors; ++v) {
        Bytes code;
        std::memcpy(&code, column + v * width, width);
#if STILLWOOD_WIDTH == 8
        held[v] = (((code & mask) > bound) & (held[v] == here)) ? right : held[v];
#else
        held[v] ^= ((code & mask) > bound) & (held[v] == here) & (here ^ right);
#endif
      }
    }
#pragma GCC unroll 8
    for (std::size_t v = 0; v < n_vectors; ++v)
      std::memcpy(leaves + first + v * width, &held[v], width);
  }
}
