// A tree's tests in the form that soft prediction reads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "stillwood/model/intervals.hpp"
#include "stillwood/model/schema.hpp"
#include "stillwood/model/tree.hpp"

namespace stillwood {

/// Soft prediction: the expectation of the model under Gaussian noise on its inputs.
struct Softness {
  /// The noise's standard deviation in units of each feature's scale: one level, or one per
  /// feature. None, or all zero, is the crisp model.
  std::vector<double> levels;
  double cutoff = 0;    ///< A branch less probable than this is moved to its sibling.
  double exponent = 1;  ///< Probabilities are raised to this power, and rescaled to sum to 1.

  bool is_soft() const {
    return std::any_of(levels.begin(), levels.end(), [](double level) { return level > 0; });
  }
  double level_of(std::size_t feature) const { return levels[levels.size() == 1 ? 0 : feature]; }
};

namespace detail {

struct SoftTree {
  SoftTree(const Tree& tree, const Schema&, const Softness&) : intervals(intervals_of(tree)) {}

  std::vector<Interval> intervals;
};

}  // namespace detail
}  // namespace stillwood
