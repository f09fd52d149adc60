// A read-only view of a matrix: of floats or doubles with any strides, of a SparseMatrix, or of a
// table on a cluster. NaN is a missing value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/remote_table.hpp"
#include "stillwood/core/span.hpp"
#include "stillwood/core/sparse_matrix.hpp"

namespace stillwood {

/// A view of a matrix of floats or doubles, or of a SparseMatrix. NaN is a missing value.
class Table {
 public:
  Table() = default;

  /// Strides count elements, and may be zero or negative.
  template <class T>
  Table(const T* data, std::size_t rows, std::size_t columns, std::ptrdiff_t row_stride,
        std::ptrdiff_t column_stride)
      : data_(data),
        rows_(rows),
        columns_(columns),
        row_stride_(row_stride),
        column_stride_(column_stride),
        kind_(std::is_same_v<T, double> ? Kind::doubles : Kind::floats) {
    static_assert(std::is_same_v<T, double> || std::is_same_v<T, float>);
  }

  /// A row-major matrix.
  template <class T>
  Table(const T* data, std::size_t rows, std::size_t columns)
      : Table(data, rows, columns, static_cast<std::ptrdiff_t>(columns), 1) {}

  /// The matrix must outlive the view.
  Table(const SparseMatrix& matrix)
      : data_(&matrix), rows_(matrix.rows()), columns_(matrix.columns()), kind_(Kind::sparse) {}
  Table(const SparseMatrix&&) = delete;

  Table(const detail::RemoteTable& values)
      : data_(&values), rows_(values.rows()), columns_(values.columns()), kind_(Kind::remote) {}

  /// Null for a table in this process.
  const detail::RemoteTable* remote() const {
    return kind_ == Kind::remote ? static_cast<const detail::RemoteTable*>(data_) : nullptr;
  }

  /// Null for a dense table.
  const SparseMatrix* sparse() const {
    return kind_ == Kind::sparse ? static_cast<const SparseMatrix*>(data_) : nullptr;
  }

  /// The same rows, each with an amount that is added to its score, on the scale of the link. Such
  /// a table serves boosted trees and the auto forest, in a fit and in every kind of prediction.
  /// With several outputs, or more than two classes, each row has one for each in turn.
  Table with_offsets(Span<const double> offsets) const {
    Table shifted = *this;
    shifted.score_offsets_ = offsets;
    return shifted;
  }
  Span<const double> score_offsets() const { return score_offsets_; }

  const void* data() const { return data_; }
  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  std::ptrdiff_t row_stride() const { return row_stride_; }
  std::ptrdiff_t column_stride() const { return column_stride_; }
  bool is_double() const { return kind_ == Kind::doubles; }

  std::ptrdiff_t offset(std::size_t row, std::size_t column) const {
    return static_cast<std::ptrdiff_t>(row) * row_stride_ +
           static_cast<std::ptrdiff_t>(column) * column_stride_;
  }

  /// Calls `visitor` with the data of a dense table, as a pointer of its own type.
  template <class Visitor>
  decltype(auto) visit(Visitor&& visitor) const {
    if (is_double()) return visitor(static_cast<const double*>(data_));
    if (kind_ == Kind::sparse) detail::fail("only a table of features can be sparse");
    if (kind_ == Kind::remote)
      detail::fail("a table on a cluster serves only to fit boosted trees");
    return visitor(static_cast<const float*>(data_));
  }

  double operator()(std::size_t row, std::size_t column) const {
    if (is_double()) return static_cast<const double*>(data_)[offset(row, column)];
    if (kind_ == Kind::floats) return static_cast<const float*>(data_)[offset(row, column)];
    return look_up(row, column);
  }

  /// Calls `visit(column, value)`, in order, for the values of a row that are not 0.
  template <class Visit>
  void for_each_in_row(std::size_t row, Visit visit) const {
    if (kind_ == Kind::sparse) return sparse()->by_rows().for_each(row, visit);
    for (std::size_t column = 0; column < columns_; ++column) {
      if (const double value = (*this)(row, column); value != 0) visit(column, value);
    }
  }

  /// Calls `visit(row, value)` likewise.
  template <class Visit>
  void for_each_in_column(std::size_t column, Visit visit) const {
    if (kind_ == Kind::sparse) return sparse()->by_columns().for_each(column, visit);
    const double* const held = kind_ == Kind::remote ? remote()->column(column) : nullptr;
    for (std::size_t row = 0; row < rows_; ++row) {
      if (const double value = held ? held[row] : (*this)(row, column); value != 0)
        visit(row, value);
    }
  }

  /// Some features of the rows `row_at(0)` .. `row_at(size - 1)`, row after row.
  template <class RowAt>
  std::vector<double> gather(std::size_t size, RowAt row_at,
                             const std::vector<std::size_t>& features) const {
    std::vector<std::uint32_t> rows(size);
    for (std::size_t i = 0; i < size; ++i) rows[i] = static_cast<std::uint32_t>(row_at(i));
    return gather(rows, features);
  }

  std::vector<double> gather(const std::vector<std::uint32_t>& rows,
                             const std::vector<std::size_t>& features) const {
    std::vector<double> values(rows.size() * features.size());
    double* out = values.data();
    if (kind_ == Kind::remote && !values.empty()) remote()->gather(&rows, features, out);
    for (std::size_t i = 0; kind_ != Kind::remote && i < rows.size(); ++i) {
      for (const std::size_t feature : features) *out++ = (*this)(rows[i], feature);
    }
    return values;
  }

  /// The first feature, and each that is so many after another.
  std::vector<std::size_t> features(std::size_t step = 1) const {
    std::vector<std::size_t> some;
    for (std::size_t f = 0; f < columns_; f += step) some.push_back(f);
    return some;
  }

  Table slice(std::size_t first_row, std::size_t n_rows) const {
    const std::size_t width = rows_ == 0 ? 0 : score_offsets_.size() / rows_;
    return visit([&](const auto* data) {
      return Table(data + offset(first_row, 0), n_rows, columns_, row_stride_, column_stride_)
          .with_offsets({score_offsets_.data() + first_row * width, n_rows * width});
    });
  }

  /// Only a dense table can lose columns.
  Table first_columns(std::size_t n_columns) const {
    Table narrow = *this;
    narrow.columns_ = n_columns;
    return narrow;
  }

 private:
  enum class Kind : std::uint8_t { doubles, floats, sparse, remote };

  [[gnu::noinline]] double look_up(std::size_t row, std::size_t column) const {
    if (kind_ == Kind::remote) return remote()->column(column)[row];
    return sparse()->by_rows().at(row, column);
  }

  const void* data_ = nullptr;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::ptrdiff_t row_stride_ = 0;
  std::ptrdiff_t column_stride_ = 0;
  Kind kind_ = Kind::doubles;
  Span<const double> score_offsets_;
};

}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
