// Dense matrices, and their products on several threads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "stillwood/core/parallel.hpp"
#include "stillwood/simd/products.hpp"

namespace stillwood::detail {

/// A matrix by rows, which can be the right factor of a product.
template <class T>
class Dense {
 public:
  Dense() = default;
  /// All 0. Long rows are an odd number of cache lines apart, so that they share no cache set.
  Dense(std::size_t rows, std::size_t columns)
      : rows_(rows),
        columns_(columns),
        stride_(columns < 4 * line ? columns : (((columns + line - 1) / line) | 1) * line),
        values_(rows * stride_ + product_overrun) {}

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  std::size_t stride() const { return stride_; }
  T* operator[](std::size_t row) { return values_.data() + row * stride_; }
  const T* operator[](std::size_t row) const { return values_.data() + row * stride_; }

 private:
  static constexpr std::size_t line = 64 / sizeof(T);

  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::size_t stride_ = 0;
  std::vector<T> values_;
};

/// Calls `task(first, end)` for runs of a matrix's rows.
template <class Task>
void for_each_panel(std::size_t n_rows, const Executor& executor, Task task) {
  constexpr std::size_t panel = 64;
  executor.for_each((n_rows + panel - 1) / panel, [&](std::size_t p, std::size_t) {
    task(p * panel, std::min(n_rows, (p + 1) * panel));
  });
}

/// With `upper`, what lies well below the diagonal is left out.
inline void multiply_by(const Executor& executor, const Product<float>& product,
                        bool upper = false) {
  for_each_panel(product.rows, executor, [&](std::size_t first, std::size_t end) {
    multiply(product.part(first, end - first, upper ? first : 0));
  });
}

}  // namespace stillwood::detail
