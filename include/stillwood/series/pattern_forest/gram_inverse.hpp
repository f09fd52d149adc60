// The inverse of a positive definite matrix of up to a thousand rows or so, as the inverse of its
// Cholesky factor. That also gives any block on the inverse's diagonal cheaply.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "stillwood/core/monitor.hpp"
#include "stillwood/core/span.hpp"
#include "stillwood/series/pattern_forest/dense.hpp"

namespace stillwood::detail {

class GramInverse {
 public:
  /// Of `matrix`, whose upper triangle is read, plus a diagonal if there is one. The row operations
  /// that make the factor U of U'U turn an identity beside it into the inverse of U'.
  GramInverse(const Dense<double>& matrix, Span<const double> diagonal, Monitor& monitor)
      : size_(matrix.rows()), both_(size_, 2 * size_) {
    constexpr std::size_t panel = 16;
    for (std::size_t i = 0; i < size_; ++i) {
      std::copy(matrix[i] + i, matrix[i] + size_, both_[i] + i);
      if (!diagonal.empty()) both_[i][i] += diagonal[i];
      both_[i][size_ + i] = 1;
    }
    for (std::size_t first = 0; first < size_; first += panel) {
      monitor.poll_after(2 * size_);
      const std::size_t end = std::min(first + panel, size_);
      eliminate(first, end, 0);
      for (std::size_t i = first; i < end; ++i) {
        eliminate(i, i + 1, first);
        // Rounding must not take a pivot to 0.
        const double scale = 1 / std::sqrt(std::max(both_[i][i], 1e-9 * matrix[i][i]));
        for (std::size_t j = i; j <= size_ + i; ++j) both_[i][j] *= scale;
      }
    }
  }

  Dense<double> times(const Dense<double>& right) const {
    Dense<double> half(size_, right.columns());
    Dense<double> whole(size_, right.columns());
    multiply<double>({factor(0, 0), both_.stride(), 1, right[0], right.stride(), half[0],
                      half.stride(), size_, right.columns(), size_});
    multiply<double>({factor(0, 0), 1, both_.stride(), half[0], half.stride(), whole[0],
                      whole.stride(), size_, right.columns(), size_});
    return whole;
  }

  /// The inverse's rows and columns from `first` to before `end`.
  Dense<double> block(std::size_t first, std::size_t end) const {
    Dense<double> square(end - first, end - first);
    multiply<double>({factor(first, first), 1, both_.stride(), factor(first, first), both_.stride(),
                      square[0], square.stride(), end - first, end - first, size_ - first});
    return square;
  }

 private:
  /// In the inverse of U', which is lower triangular.
  const double* factor(std::size_t row, std::size_t column) const {
    return both_[row] + size_ + column;
  }

  /// Takes the finished rows from `from` up to `first` out of the rows from `first` up to `end`.
  void eliminate(std::size_t first, std::size_t end, std::size_t from) {
    const double* const above = both_[from] + first;
    multiply<double>({above, 1, both_.stride(), above, both_.stride(), both_[first] + first,
                      both_.stride(), end - first, size_, first - from, -1});
  }

  std::size_t size_;
  Dense<double> both_;
};

}  // namespace stillwood::detail
