// A block of rows as the traversals read them: checked, row-major, and in doubles.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "stillwood/core/math.hpp"
#include "stillwood/core/scratch.hpp"
#include "stillwood/core/table.hpp"
#include "stillwood/model/model.hpp"
#include "stillwood/predict/route.hpp"

namespace stillwood::detail {

class Block {
 public:
  /// Takes rows first .. first + size - 1 of the table.
  void load(const Model& model, const Table& x, std::size_t first, std::size_t size) {
    load_rows(model, x, size, [first](std::size_t i) { return first + i; });
  }

  /// Takes the rows `row_at(0)` .. `row_at(size - 1)`.
  template <class RowAt>
  void load_rows(const Model& model, const Table& x, std::size_t size, RowAt row_at) {
    size_ = size;
    n_features_ = x.columns();
    stride_ = model.is_oblique() ? 2 * n_features_ : n_features_;
    room(values_, size * stride_);
    has_gaps_ = false;
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t from = row_at(i);
      double* const to = row(i);
      if (!x.visit([&](const auto* data) { return copy(data + x.offset(from, 0), x, to); })) {
        has_gaps_ = true;
        for (std::size_t f = 0; f < n_features_; ++f) check_value(model.schema(), from, f, to[f]);
      }
      for (const std::size_t f : model.categorical_features()) {
        check_value(model.schema(), from, f, to[f]);
      }
      for (const std::size_t f : model.ordered_features()) {
        if (!(to[f] < 0)) continue;  // A negative code is missing, as in a categorical feature.
        to[f] = not_a_number;
        has_gaps_ = true;
      }
      for (std::size_t f = 0; n_features_ + f < stride_; ++f) {
        to[n_features_ + f] = model.schema().features[f].standardised(to[f]);
      }
    }
  }

  /// Takes the rows of another block, each followed by a member's derived features.
  void extend(const Block& from, const std::vector<DerivedFeature>& derived) {
    size_ = from.size_;
    n_features_ = stride_ = from.n_features_ + derived.size();
    has_gaps_ = true;
    room(values_, size_ * stride_);
    for (std::size_t i = 0; i < size_; ++i) {
      double* out = std::copy_n(from.row(i), from.n_features_, row(i));
      for (const DerivedFeature& feature : derived) *out++ = feature.of_row(from.row(i));
    }
  }

  std::size_t size() const { return size_; }
  std::size_t stride() const { return stride_; }
  bool has_gaps() const { return has_gaps_; }
  /// A row's features, followed in an oblique model by their standardised copies.
  const double* row(std::size_t i) const { return values_.data() + i * stride_; }
  double* row(std::size_t i) { return values_.data() + i * stride_; }

 private:
  /// Returns whether every value is finite.
  template <class T>
  static bool copy(const T* from, const Table& x, double* to) {
    const std::ptrdiff_t step = x.column_stride();
    std::uint64_t carries = 0;  // The top bit is set by an exponent of all ones.
    for (std::size_t f = 0, n = x.columns(); f < n; ++f) {
      const double value = from[static_cast<std::ptrdiff_t>(f) * step];
      to[f] = value;
      carries |= (bit_cast<std::uint64_t>(value) & 0x7ff0000000000000U) + 0x0010000000000000U;
    }
    return carries >> 63 == 0;
  }

  std::vector<double> values_;
  std::size_t size_ = 0;
  std::size_t n_features_ = 0;
  std::size_t stride_ = 0;
  bool has_gaps_ = false;
};

/// Fetches an array into the cache in order, which is several times faster than meeting it at
/// random, if this many rows will read most of it and it fits.
template <class T>
void prefetch(const std::vector<T>& items, std::size_t n_rows) {
  const std::size_t bytes = items.size() * sizeof(T);
  if (bytes > std::min<std::size_t>(128 * n_rows, 400000)) return;
  for (std::size_t i = 0; i < bytes; i += 64) {
    __builtin_prefetch(reinterpret_cast<const char*>(items.data()) + i, 0, 2);
  }
}

/// Adds `mass` times what the leaf predicts.
inline void add_leaf(const Tree& tree, std::size_t index, bool votes, double mass, double* sums) {
  const Leaf& leaf = tree.leaves()[index];
  const double* values = tree.values_of(leaf);
  if (values == nullptr || votes) {
    sums[tree.class_of(leaf)] += mass;
  } else {
    for (std::size_t k = 0; k < tree.shape().width; ++k) sums[k] += mass * values[k];
  }
}

}  // namespace stillwood::detail
