// A member that is linear in the features.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/span.hpp"
#include "stillwood/model/schema.hpp"

namespace stillwood {

/// Each score is its base, plus its unit times a weighted sum of the standardised and bounded
/// features. A categorical feature has no weight, as its codes have no order.
struct LinearTerms {
  std::vector<double> base;  ///< One per score, as for SummedTrees.
  double bound = 1;
  std::vector<double> units;   ///< One per score.
  std::vector<float> weights;  ///< For each feature in turn, one per score.
  /// For each feature, its weights times its covariances with the targets in training, or 0 if that
  /// is negative: its part in the fall of the squared error.
  std::vector<float> gains;

  /// 0 for a gap.
  double input(const Feature& feature, double value) const {
    return std::clamp<double>(feature.standardised(value), -bound, bound);
  }

  /// What feature f adds to score s, given its input.
  double term(std::size_t f, std::size_t s, double of_input) const {
    return of_input * weights[f * units.size() + s] * units[s];
  }
};

namespace detail {

inline void validate(const LinearTerms& terms, Span<const Feature> features) {
  const std::size_t n_features = features.size();
  const std::size_t n_scores = terms.base.size();
  require_valid(terms.units.size() == n_scores && terms.gains.size() == n_features &&
                    terms.weights.size() == n_features * n_scores,
                "the linear terms do not match the features or outputs");
  const auto all_within = [](const auto& values, double low, double high) {
    return std::all_of(values.begin(), values.end(),
                       [&](double value) { return value >= low && value <= high; });
  };
  require_valid(terms.bound > 0 && terms.bound <= 1e6 && all_within(terms.gains, 0, 1e30) &&
                    all_within(terms.units, 0, 2 * limits::target) &&
                    all_within(terms.weights, -1e30, 1e30),
                "a linear term is out of range");
  for (std::size_t i = 0; i < terms.weights.size(); ++i)
    require_valid(terms.weights[i] == 0 || !features[i / n_scores].categorical,
                  "a linear term reads a categorical feature");
}

}  // namespace detail
}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
