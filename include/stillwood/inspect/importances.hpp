// Feature importances as the share of the fall in impurity that each feature brings.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

#include "stillwood/core/monitor.hpp"
#include "stillwood/model/model.hpp"
#include "stillwood/model/nodes.hpp"

namespace stillwood {

/// One share per feature, summing to 1, or all 0 if no tree has a test. An oblique test's gain is
/// divided among its features by their squared weights.
inline std::vector<double> feature_importances(const Model& model, const Progress& progress = {}) {
  const auto sum = [](const std::vector<double>& v) {
    return std::accumulate(v.begin(), v.end(), 0.0);
  };
  detail::Monitor monitor(progress);
  monitor.expect(model.n_trees());
  std::vector<double> shares(model.n_features());
  std::vector<double> gains(model.n_features());
  for (std::size_t t = 0; t < model.n_trees(); ++t, monitor.advance()) {
    const Tree& tree = model.tree(t);
    const Nodes nodes(tree, model.provenance().impurity);
    std::fill(gains.begin(), gains.end(), 0.0);
    for (std::size_t id = 0; id < nodes.size(); ++id) {
      if (is_leaf(nodes[id].ref)) continue;
      const Test& test = tree.tests()[test_index(nodes[id].ref)];
      if (test.kind != TestKind::oblique) {
        gains[tree.feature_of(test)] += nodes[id].gain;
        continue;
      }
      for (const ObliqueTerm& term : tree.terms_of(test)) {
        gains[term.feature] += nodes[id].gain * detail::square(term.weight);
      }
    }
    const double total = sum(gains);
    for (std::size_t f = 0; total > 0 && f < shares.size(); ++f) {
      shares[f] += model.tree_share(t) * (gains[f] / total);
    }
  }
  const double total = sum(shares);
  for (double& share : shares) share = total > 0 ? share / total : 0;
  return shares;
}

}  // namespace stillwood
