// The calibration of a predicted quantile. Trees fit their own rows more closely than new ones,
// which draws a quantile toward the median. The same quantile of the held-out errors takes it back.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "stillwood/core/limits.hpp"
#include "stillwood/core/quantile.hpp"
#include "stillwood/tune/held_out.hpp"

namespace stillwood::detail {

/// What to add to the predictions, given those for the cases. It is 0 for the median, and unless
/// enough cases lie beyond the quantile to place it.
inline double quantile_shift(const HeldOut& held_out, const std::vector<double>& predictions,
                             double level) {
  constexpr double enough = 10;
  const std::vector<Case>& cases = held_out.cases();
  if (level == 0.5 || std::min(level, 1 - level) * static_cast<double>(cases.size()) < enough)
    return 0;
  std::vector<WeightedValue> errors;
  errors.reserve(cases.size());
  for (std::size_t i = 0; i < cases.size(); ++i)
    errors.push_back({cases[i].responses[0] - predictions[i], cases[i].weight});
  return std::clamp(weighted_quantile(errors, level), -limits::target, limits::target);
}

}  // namespace stillwood::detail
