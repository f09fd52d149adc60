// Weighted quantiles, by selection.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "stillwood/core/math.hpp"

namespace stillwood::detail {

struct WeightedValue {
  double value;
  double weight;
};

/// The least value that has `level` of the weight at or below it; where that is met exactly,
/// halfway to the next. Reorders the values, of which there must be some.
inline double weighted_quantile(std::vector<WeightedValue>& values, double level) {
  const auto less = [](const WeightedValue& a, const WeightedValue& b) {
    return a.value < b.value;
  };
  double wanted = 0;
  for (const WeightedValue& item : values) wanted += item.weight;
  wanted *= level;
  auto begin = values.begin();
  for (auto end = values.end(); end - begin > 1;) {
    const auto middle = begin + (end - begin) / 2;
    std::nth_element(begin, middle, end, less);
    double below = 0;
    for (auto item = begin; item != middle; ++item) below += item->weight;
    if (below >= wanted) {
      end = middle;
    } else {
      wanted -= below;
      begin = middle;
    }
  }
  if (begin->weight != wanted || begin + 1 == values.end()) return begin->value;
  return begin->value / 2 + std::min_element(begin + 1, values.end(), less)->value / 2;
}

}  // namespace stillwood::detail
