// A matrix that lists its non-zero values. It can stand wherever a Table of features does, and
// gives the model and the predictions of the same matrix written out in full.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <numeric>
#include <utility>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/error.hpp"
#include "stillwood/core/limits.hpp"

namespace stillwood {

namespace detail {

/// The rows of a matrix, or its columns. Within a line the indices ascend, and no value is 0.
struct SparseLines {
  std::vector<std::size_t> starts{0};
  std::vector<std::uint32_t> indices;
  std::vector<double> values;

  std::size_t size() const { return starts.size() - 1; }
  std::size_t length(std::size_t line) const { return starts[line + 1] - starts[line]; }

  /// Calls `visit(index, value)`.
  template <class Visit>
  void for_each(std::size_t line, Visit visit) const {
    for (std::size_t at = starts[line], end = starts[line + 1]; at < end; ++at)
      visit(std::size_t{indices[at]}, values[at]);
  }

  double at(std::size_t line, std::size_t index) const {
    const std::uint32_t* const end = indices.data() + starts[line + 1];
    const std::uint32_t* const found = std::lower_bound(indices.data() + starts[line], end, index);
    if (found == end || *found != index) return 0;
    return values[static_cast<std::size_t>(found - indices.data())];
  }

  SparseLines transposed(std::size_t n_indices) const {
    SparseLines other{std::vector<std::size_t>(n_indices + 1),
                      std::vector<std::uint32_t>(indices.size()),
                      std::vector<double>(indices.size())};
    for (const std::uint32_t index : indices) ++other.starts[index];
    std::partial_sum(other.starts.begin(), other.starts.end(), other.starts.begin());
    for (std::size_t line = size(); line-- > 0;) {
      for_each(line, [&](std::size_t index, double value) {
        const std::size_t place = --other.starts[index];
        other.indices[place] = static_cast<std::uint32_t>(line);
        other.values[place] = value;
      });
    }
    return other;
  }
};

}  // namespace detail

/// A checked copy of a matrix in CSR or CSC form. An absent entry is 0.
class SparseMatrix {
 public:
  /// Copies a matrix in compressed sparse row form: the entries of row i are those from `starts[i]`
  /// up to `starts[i + 1]`, among `size` column indices and values. They may come in any order, and
  /// entries for one cell add up. NaN is a missing value.
  template <class Start, class Index, class Value>
  static SparseMatrix from_csr(std::size_t rows, std::size_t columns, const Start* starts,
                               const Index* indices, const Value* values, std::size_t size) {
    SparseMatrix matrix(rows, columns);
    matrix.by_rows_ = read_lines("row", "column", rows, columns, starts, indices, values, size);
    return matrix;
  }

  /// The same in compressed sparse column form.
  template <class Start, class Index, class Value>
  static SparseMatrix from_csc(std::size_t rows, std::size_t columns, const Start* starts,
                               const Index* indices, const Value* values, std::size_t size) {
    SparseMatrix matrix(rows, columns);
    matrix.by_rows_ =
        read_lines("column", "row", columns, rows, starts, indices, values, size).transposed(rows);
    return matrix;
  }

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  std::size_t n_nonzero() const { return by_rows_.values.size(); }

  const detail::SparseLines& by_rows() const { return by_rows_; }

  /// Made when a fit first asks. Any number of threads may.
  const detail::SparseLines& by_columns() const {
    const std::lock_guard<std::mutex> held(by_columns_->lock);
    if (by_columns_->lines.size() != columns_) by_columns_->lines = by_rows_.transposed(columns_);
    return by_columns_->lines;
  }

 private:
  struct Transposed {
    std::mutex lock;
    detail::SparseLines lines;
  };

  SparseMatrix(std::size_t rows, std::size_t columns) : rows_(rows), columns_(columns) {
    // A fit adds a column of predictions to the most features that a model can have.
    detail::require(rows <= limits::rows && columns <= limits::features + 1, "a sparse matrix has ",
                    rows, " rows and ", columns, " columns; the limits are ", limits::rows, " and ",
                    limits::features);
  }

  template <class Start, class Index, class Value>
  static detail::SparseLines read_lines(const char* line_name, const char* index_name,
                                        std::size_t n_lines, std::size_t n_indices,
                                        const Start* starts, const Index* indices,
                                        const Value* values, std::size_t size) {
    detail::require(starts != nullptr && (size == 0 || (indices != nullptr && values != nullptr)),
                    "an array of a sparse matrix is a null pointer");
    for (std::size_t line = 0; line < n_lines; ++line) {
      // A negative number becomes a huge one.
      const auto end = static_cast<std::uint64_t>(starts[line + 1]);
      detail::require(static_cast<std::uint64_t>(starts[line]) <= end && end <= size, line_name,
                      " ", line, " of a sparse matrix runs from entry ", starts[line], " to ",
                      starts[line + 1], ", but the starts must ascend, within its ", size,
                      " entries");
    }
    detail::SparseLines lines;
    lines.starts.reserve(n_lines + 1);
    lines.indices.reserve(size);
    lines.values.reserve(size);
    std::vector<std::size_t> order;
    const auto by_index = [&](std::size_t a, std::size_t b) { return indices[a] < indices[b]; };
    for (std::size_t line = 0; line < n_lines; ++line) {
      order.resize(static_cast<std::size_t>(starts[line + 1] - starts[line]));
      std::iota(order.begin(), order.end(), static_cast<std::size_t>(starts[line]));
      if (!std::is_sorted(order.begin(), order.end(), by_index))
        std::stable_sort(order.begin(), order.end(), by_index);
      for (std::size_t i = 0; i < order.size();) {
        const Index index = indices[order[i]];
        detail::require(static_cast<std::uint64_t>(index) < n_indices, line_name, " ", line,
                        " of a sparse matrix has an entry in ", index_name, " ", index,
                        ", but there are only ", n_indices);
        Value sum = 0;
        for (; i < order.size() && indices[order[i]] == index; ++i) sum += values[order[i]];
        if (sum == 0) continue;
        lines.indices.push_back(static_cast<std::uint32_t>(index));
        lines.values.push_back(static_cast<double>(sum));
      }
      lines.starts.push_back(lines.values.size());
    }
    return lines;
  }

  std::size_t rows_;
  std::size_t columns_;
  detail::SparseLines by_rows_;
  std::shared_ptr<Transposed> by_columns_ = std::make_shared<Transposed>();
};

}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
