// The candidates from a table's columns: draws the features, and hands each to its generator.
#pragma once

#include <cstddef>
#include <utility>

#include "stillwood/core/monitor.hpp"
#include "stillwood/core/random.hpp"
#include "stillwood/split/category_subsets.hpp"
#include "stillwood/split/chooser.hpp"
#include "stillwood/split/columns.hpp"

namespace stillwood::detail {

/// `Thresholds` is the generator for numeric columns. It has `start(node, n_candidates)`, and then
/// `add(node, feature, random, chooser)`, whose work may wait for `flush(node, chooser)`. Those two
/// return whether a feature that they tried varies in the node.
template <class Thresholds>
class ColumnSearch {
 public:
  /// `more` goes to the constructor of the thresholds, after the other arguments.
  template <class... More>
  ColumnSearch(const Columns& columns, const SplitOptions& options, Monitor& monitor,
               const More&... more)
      : columns_(columns),
        max_features_(options.max_features),
        monitor_(monitor),
        draws_(columns.table.columns()),
        thresholds_(columns, options, monitor, more...),
        subsets_(columns, Thresholds::subset_choice) {}

  const Columns& columns() const { return columns_; }

  /// Offers `max_features` features in random order, and more if none of them varies in the node.
  void offer_drawn(const OpenNode& node, Random& random, Chooser& chooser) {
    thresholds_.start(node, max_features_);
    bool varied = false;
    n_wanted_ = max_features_;
    for (draws_.restart(); !draws_.exhausted();) {
      const std::size_t feature = draws_.next(random);
      if (!columns_.profiles[feature].constant) varied |= add(node, feature, random, chooser);
      monitor_.poll_after(draws_.n_drawn() % 64 == 0 ? node.size * 64 : node.size / 16);
      if (draws_.n_drawn() < n_wanted_) continue;
      varied |= thresholds_.flush(node, chooser);
      if (varied) return;
    }
    thresholds_.flush(node, chooser);
  }

  /// Splits the node on one feature, if that can be done.
  bool split_on(const OpenNode& node, std::size_t feature, Chooser& chooser, Split& split) {
    Random random(node.key);
    chooser.start(node);
    thresholds_.start(node, 1);
    add(node, feature, random, chooser);
    thresholds_.flush(node, chooser);
    return chooser.finish(node, split);
  }

 private:
  bool add(const OpenNode& node, std::size_t feature, Random& random, Chooser& chooser) {
    if (!columns_.profiles[feature].categorical)
      return thresholds_.add(node, feature, random, chooser);
    if (!subsets_.tally(node, feature)) {
      // One with many categories that shows nothing here, such as an identifier, gives up its
      // place.
      n_wanted_ += subsets_.guarded();
      return false;
    }
    const double score = subsets_.choose(node, chooser.scorer(), random);
    if (chooser.offer(score, subsets_, feature)) subsets_.keep(node);
    return true;
  }

  const Columns& columns_;
  std::size_t max_features_;
  Monitor& monitor_;
  FeatureDraws draws_;
  Thresholds thresholds_;
  CategorySubsets subsets_;
  std::size_t n_wanted_ = 0;
};

}  // namespace stillwood::detail
