// The soft forest's splitter: extra-trees' usual candidates, and four more that each cut a
// combination of the same few standardised features at random.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "stillwood/model/schema.hpp"
#include "stillwood/split/oblique_directions.hpp"
#include "stillwood/split/random_splitter.hpp"

namespace stillwood::detail {

/// The numeric columns that vary, standardised, in a row-major matrix.
struct StandardColumns {
  StandardColumns(const Table& table, const Schema& schema, Monitor& monitor) {
    for (std::size_t f = 0; f < schema.features.size(); ++f) {
      if (schema.features[f].scale > 0) features.push_back(static_cast<std::uint32_t>(f));
    }
    values.reserve(table.rows() * features.size());
    for (std::size_t i = 0; i < table.rows(); ++i) {
      if (i % 1024 == 0) monitor.poll();
      for (const std::uint32_t f : features)
        values.push_back(schema.features[f].standardised(table(i, f)));
    }
  }

  std::vector<std::uint32_t> features;  ///< The table's column behind each of the matrix's.
  std::vector<float> values;
};

class ObliqueSplitter final : public RandomSplitter {
 public:
  /// There must be two standard columns or more.
  ObliqueSplitter(const Columns& columns, const StandardColumns& standard,
                  const SplitOptions& options, Monitor& monitor)
      : RandomSplitter(columns, options, monitor),
        standard_(standard),
        term_draws_(standard.features.size()) {
    combinations_.n_terms = std::min(max_terms, standard.features.size());
  }

  bool needs_terms() const override { return true; }

  bool split(const OpenNode& node, Split& split) override {
    Random random(node.key);
    start(node, split);
    offer_columns(node, random);
    const std::size_t lane = offer_combinations(node, random);
    if (lane == n_lanes) return finish(node);

    Rule& rule = split.rule;
    split.set_numeric(0, cuts_.thresholds[lane], std::nullopt);
    rule.kind = TestKind::oblique;
    rule.terms.resize(combinations_.n_terms);
    for (std::size_t j = 0; j < rule.terms.size(); ++j) {
      rule.terms[j] = {standard_.features[combinations_.columns[j]],
                       static_cast<float>(combinations_.weights[j][lane])};
    }
    split.n_left = partition(node, [&](const Row&, std::size_t i) {
      return values_[i * n_lanes + lane] <= rule.threshold;
    });
    return true;
  }

 private:
  /// The lane that beats all candidates before it, or n_lanes.
  std::size_t offer_combinations(const OpenNode& node, Random& random) {
    const std::size_t n = combinations_.n_terms;
    const std::size_t stride = standard_.features.size();
    term_draws_.restart();
    for (std::size_t j = 0; j < n; ++j)
      combinations_.columns[j] = static_cast<std::uint32_t>(term_draws_.next(random));
    if (!directions_.measure(node, standard_.values.data(), stride, {combinations_.columns, n},
                             random))
      return n_lanes;
    // Directions of several sizes: the long ones are strong, and the short ones are steady.
    const std::size_t sizes[n_lanes] = {n, n, std::max<std::size_t>(2, (n + 1) / 2),
                                        node.has_classes() ? n : 2};
    for (std::size_t lane = 0; lane < n_lanes; ++lane) {
      float direction[max_terms];
      lane == 1 ? directions_.contrast(sizes[lane], random, direction)
                : directions_.regression(sizes[lane], random, direction);
      for (std::size_t j = 0; j < n; ++j) combinations_.weights[j][lane] = direction[j];
      cuts_.fractions[lane] = random.uniform();
    }
    cuts_.values = room(values_, node.size * n_lanes);
    cut_combinations_(node, standard_.values.data(), stride, combinations_, cuts_);
    std::size_t best = n_lanes;
    for (std::size_t lane = 0; lane < n_lanes; ++lane) {
      const bool plain = options_.plain || node.targets == Targets::responses;
      if (leads(plain ? plain_score(node, lane) : lane_score(node, lane))) best = lane;
    }
    return best;
  }

  double plain_score(const OpenNode& node, std::size_t lane) {
    left_.clear(node);
    for (std::size_t i = 0; i < node.size; ++i) {
      if (values_[i * n_lanes + lane] <= cuts_.thresholds[lane]) left_.add(node, i);
    }
    return left_.score(node, scorer_);
  }

  const StandardColumns& standard_;
  FeatureDraws term_draws_;
  ObliqueDirections directions_;
  Combinations combinations_;
  Side left_;
  decltype(&portable::cut_combinations) cut_combinations_ = STILLWOOD_KERNEL(cut_combinations);
};

}  // namespace stillwood::detail
