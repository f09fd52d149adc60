// Extra-trees' splitter: the best of `max_features` candidates, each drawn rather than searched.
#pragma once

#include <algorithm>
#include <cstddef>

#include "stillwood/split/column_search.hpp"
#include "stillwood/split/random_thresholds.hpp"

namespace stillwood::detail {

class RandomSplitter final : public Splitter {
 public:
  RandomSplitter(const Columns& columns, const SplitOptions& options, Monitor& monitor)
      : plain_(options.plain), search_(columns, options, monitor), chooser_(options.criterion) {}

  bool split(const OpenNode& node, Split& split) override {
    Random random(node.key);
    chooser_.start(node);
    search_.offer_drawn(node, random, chooser_);
    return chooser_.finish(node, split);
  }

  bool split_on(const OpenNode& node, std::size_t feature, Split& split) override {
    return search_.split_on(node, feature, chooser_, split);
  }

  bool needs_terms() const override {
    const auto& profiles = search_.columns().profiles;
    return plain_ || std::any_of(profiles.begin(), profiles.end(), [](const ColumnProfile& one) {
             return one.has_gaps || one.categorical;
           });
  }

  double value(std::size_t row, std::size_t feature) override {
    return search_.columns().table(row, feature);
  }

 private:
  bool plain_;
  ColumnSearch<RandomThresholds> search_;
  Chooser chooser_;
};

}  // namespace stillwood::detail
