// What the tests above a numeric test already say of its feature. Soft prediction is exact only
// if it takes this into account.
#pragma once

#include <algorithm>
#include <cstddef>
#include <unordered_map>
#include <vector>

#include "stillwood/core/math.hpp"
#include "stillwood/model/tree.hpp"

namespace stillwood::detail {

/// The values in (low, high].
struct Interval {
  double low = -infinity;
  double high = infinity;
};

/// One interval per test; the whole line for a test that is not numeric.
inline std::vector<Interval> intervals_of(const Tree& tree) {
  std::vector<Interval> intervals(tree.tests().size());
  std::unordered_map<std::size_t, Interval> known;  // By feature, along the current path.
  struct Visit {
    NodeRef node;
    int children_done;
  };
  std::vector<Visit> path;
  if (!is_leaf(tree.root())) path.push_back({tree.root(), 0});
  while (!path.empty()) {
    const std::size_t index = test_index(path.back().node);
    const int side = path.back().children_done++;
    const Test& test = tree.tests()[index];
    if (test.kind == TestKind::numeric) {
      Interval& current = known[test.source];
      if (side == 0) intervals[index] = current;
      current = intervals[index];
      if (side == 0) current.high = std::min(current.high, test.threshold);
      if (side == 1) current.low = std::max(current.low, test.threshold);
    }
    if (side == 2) {
      path.pop_back();
    } else if (!is_leaf(test.child[side])) {
      path.push_back({test.child[side], 0});
    }
  }
  return intervals;
}

}  // namespace stillwood::detail
