// What a leaf says of the rows that reach it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "stillwood/model/tree_builder.hpp"
#include "stillwood/split/sample.hpp"

namespace stillwood::detail {

class LeafMaker {
 public:
  /// The rows may be in any order.
  void add(TreeBuilder& builder, const RowData& data, Span<const Row> rows) {
    const Support support{data.weight_of(rows), rows.size()};
    if (data.shape.task == Task::regression) {
      if (rows.size() == 1) return builder.add_leaf(support, data.responses_of(rows[0]), 0);
      return add_means(builder, data, rows, support);
    }
    unsigned differences = 0;
    for (const Row& row : rows) differences |= row.label ^ rows[0].label;
    if (differences == 0) return builder.add_leaf(support, rows[0].label);
    values_.assign(data.shape.width, 0.0);
    for (const Row& row : rows) values_[row.label] += data.weight_of(row);
    for (double& value : values_) value = std::min(value / support.weight, 1.0);
    builder.add_leaf(support, values_.data(), 0);
  }

 private:
  void add_means(TreeBuilder& builder, const RowData& data, Span<const Row> rows, Support support) {
    const std::size_t width = data.shape.width;
    values_.resize(width);
    double range = 0;
    for (std::size_t s = 0; s < width; ++s) {
      const double first = data.responses_of(rows[0])[s];
      double low = first;
      double high = first;
      double shift = 0;
      for (const Row& row : rows) {
        const double y = data.responses_of(row)[s];
        shift += data.weight_of(row) / support.weight * (y - first);
        low = std::min(low, y);
        high = std::max(high, y);
      }
      values_[s] = std::clamp(first + shift, low, high);
      range = std::max(range, high - low);
    }
    double variance = 0;  // In units of the range.
    for (std::size_t s = 0; range > 0 && s < width; ++s) {
      for (const Row& row : rows) {
        const double deviation = (data.responses_of(row)[s] - values_[s]) / range;
        variance += data.weight_of(row) / support.weight * square(deviation);
      }
    }
    builder.add_leaf(support, values_.data(),
                     std::sqrt(variance / static_cast<double>(width)) * range);
  }

  std::vector<double> values_;
};

}  // namespace stillwood::detail
