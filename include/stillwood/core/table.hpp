// A read-only view of a matrix of floats or doubles, with any strides. NaN is a missing value.
#pragma once

#include <cstddef>
#include <type_traits>

namespace stillwood {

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
        is_double_(std::is_same_v<T, double>) {
    static_assert(std::is_same_v<T, double> || std::is_same_v<T, float>);
  }

  /// A row-major matrix.
  template <class T>
  Table(const T* data, std::size_t rows, std::size_t columns)
      : Table(data, rows, columns, static_cast<std::ptrdiff_t>(columns), 1) {}

  const void* data() const { return data_; }
  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  std::ptrdiff_t row_stride() const { return row_stride_; }
  std::ptrdiff_t column_stride() const { return column_stride_; }
  bool is_double() const { return is_double_; }

  std::ptrdiff_t offset(std::size_t row, std::size_t column) const {
    return static_cast<std::ptrdiff_t>(row) * row_stride_ +
           static_cast<std::ptrdiff_t>(column) * column_stride_;
  }

  /// Calls `visitor` with the data as a pointer of its own type.
  template <class Visitor>
  decltype(auto) visit(Visitor&& visitor) const {
    if (is_double_) return visitor(static_cast<const double*>(data_));
    return visitor(static_cast<const float*>(data_));
  }

  double operator()(std::size_t row, std::size_t column) const {
    return visit([&](const auto* data) -> double { return data[offset(row, column)]; });
  }

  Table slice(std::size_t first_row, std::size_t n_rows) const {
    return visit([&](const auto* data) {
      return Table(data + offset(first_row, 0), n_rows, columns_, row_stride_, column_stride_);
    });
  }

 private:
  const void* data_ = nullptr;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::ptrdiff_t row_stride_ = 0;
  std::ptrdiff_t column_stride_ = 0;
  bool is_double_ = true;
};

}  // namespace stillwood
