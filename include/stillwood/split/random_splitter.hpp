// Extra-trees' splitter: the best of `max_features` candidates, each drawn rather than searched.
#pragma once

#include <cstddef>

#include "stillwood/split/column_search.hpp"
#include "stillwood/split/random_cut_lanes.hpp"

namespace stillwood::detail {

class RandomSplitter final : public Splitter {
 public:
  RandomSplitter(const Columns& columns, const SplitOptions& options, Monitor& monitor)
      : search_(columns, options, monitor), chooser_(options.criterion) {}

  bool split(const OpenNode& node, Split& split) override {
    Random random(node.key);
    chooser_.start(node);
    search_.offer_drawn(node, random, chooser_);
    return chooser_.finish(node, split);
  }

  bool split_on(const OpenNode& node, std::size_t feature, Split& split) override {
    return search_.split_on(node, feature, chooser_, split);
  }

  bool needs_terms() const override { return search_.needs_terms(); }

  double value(std::size_t row, std::size_t feature) override {
    return search_.columns().table(row, feature);
  }

 private:
  ColumnSearch<RandomCutLanes> search_;
  Chooser chooser_;
};

}  // namespace stillwood::detail
