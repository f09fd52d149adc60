// See products.hpp.

/// Adds one run of the depth to four rows and two registers' worth of columns.
template <class T>
STILLWOOD_INLINE void add_product_tile(const Product<T>& p, std::size_t row, std::size_t column,
                                       std::size_t first) {
  constexpr std::size_t n_rows = 4;
  constexpr std::size_t width = register_width * sizeof(double) / sizeof(T);
  using Vector = typename VectorOf<T, width>::Type;
  std::size_t offsets[n_rows];  // Spare rows repeat the last.
  for (std::size_t i = 0; i < n_rows; ++i)
    offsets[i] = (row + i < p.rows ? row + i : p.rows - 1) * p.left_row_stride;
  const std::size_t end = first + product_run < p.depth ? first + product_run : p.depth;
  Vector sums[n_rows][2] = {};
  for (std::size_t k = first; k < end; ++k) {
    const T* const right = p.right + k * p.right_stride + column;
    Vector low;
    Vector high;
    std::memcpy(&low, right, sizeof low);
    std::memcpy(&high, right + width, sizeof high);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < n_rows; ++i) {
      const T factor = p.left[offsets[i] + k * p.left_depth_stride];
      sums[i][0] += unfused(factor * low);
      sums[i][1] += unfused(factor * high);
    }
  }
  const std::size_t n_columns = p.columns - column < 2 * width ? p.columns - column : 2 * width;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < n_rows; ++i) {
    if (row + i >= p.rows) break;
    const Vector low = sums[i][0] * static_cast<T>(p.sign);
    const Vector high = sums[i][1] * static_cast<T>(p.sign);
    T lanes[2 * width];
    std::memcpy(lanes, &low, sizeof low);
    std::memcpy(lanes + width, &high, sizeof high);
    double* const result = p.result + (row + i) * p.result_stride + column;
    std::size_t j = 0;
    for (; j + Wide::size <= n_columns; j += Wide::size)
      (Wide::load(result + j) + Wide::load(lanes + j)).store(result + j);
    for (; j < n_columns; ++j) result[j] += lanes[j];
  }
}

/// With some tens of rows, a run of both factors stays in the first cache while it is reused.
template <class T>
void add_product(const Product<T>& product) {
  constexpr std::size_t tile_columns = 2 * register_width * sizeof(double) / sizeof(T);
  const Product<T> p = product;  // A copy, which no store to the result can change.
  for (std::size_t first = 0; first < p.depth; first += product_run) {
    for (std::size_t column = 0; column < p.columns; column += tile_columns) {
      for (std::size_t row = 0; row < p.rows; row += 4) add_product_tile(p, row, column, first);
    }
  }
}
