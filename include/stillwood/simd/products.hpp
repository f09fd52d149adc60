// Products of matrices, with one column of the result in each lane. Every sum runs in the order of
// the depth, in runs of a fixed length, so each level gives the bits of the plain twin.
#pragma once

#include <algorithm>
#include <cstddef>

#include "stillwood/simd/pack.hpp"

namespace stillwood::detail {

/// The terms that are summed in the factors' own type, before they are added to a double.
inline constexpr std::size_t product_run = 128;
/// The kernel reads up to this many values past the end of a row of the right factor.
inline constexpr std::size_t product_overrun = 32;

/// result(i, j) += sign * sum over k < depth of left(i, k) * right(k, j).
template <class T>
struct Product {
  const T* left;
  std::size_t left_row_stride;
  std::size_t left_depth_stride;
  const T* right;
  std::size_t right_stride;
  double* result;
  std::size_t result_stride;
  std::size_t rows;
  std::size_t columns;
  std::size_t depth;
  double sign = 1;

  /// Some rows of it, from a column on.
  Product part(std::size_t first_row, std::size_t n_rows, std::size_t first_column = 0) const {
    Product some = *this;
    some.left += first_row * left_row_stride;
    some.right += first_column;
    some.result += first_row * result_stride + first_column;
    some.rows = std::min(n_rows, rows - first_row);
    some.columns -= first_column;
    return some;
  }
};

/// The plain twin of add_product.
template <class T>
void add_plain_product(const Product<T>& p) {
  for (std::size_t i = 0; i < p.rows; ++i) {
    for (std::size_t j = 0; j < p.columns; ++j) {
      for (std::size_t first = 0; first < p.depth; first += product_run) {
        T sum = 0;
        for (std::size_t k = first; k < std::min(first + product_run, p.depth); ++k) {
          sum += p.left[i * p.left_row_stride + k * p.left_depth_stride] *
                 p.right[k * p.right_stride + j];
        }
        p.result[i * p.result_stride + j] += p.sign * sum;
      }
    }
  }
}

}  // namespace stillwood::detail

#define STILLWOOD_KERNEL_FILE "stillwood/simd/products.inc"
#include "stillwood/simd/each_level.inc"

namespace stillwood::detail {

template <class T>
void multiply(const Product<T>& product) {
  STILLWOOD_KERNEL(add_product<T>)(product);
}

}  // namespace stillwood::detail
