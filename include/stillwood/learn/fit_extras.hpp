// The optional arguments of a fit to a table.
#pragma once

#include <cstddef>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/monitor.hpp"
#include "stillwood/data/training/dataset.hpp"
#include "stillwood/learn/cluster.hpp"
#include "stillwood/model/model.hpp"
#include "stillwood/objective/hooks.hpp"

namespace stillwood {

/// The optional arguments of `fit`.
struct FitExtras {
  /// A validation set, used for tuning instead of internal folds. No tree learns from it.
  const Dataset* validation = nullptr;
  /// A single tree whose features, or whole tests (see Options::guide_mode), a tree follows.
  const Model* guide = nullptr;
  /// A forest, or boosted trees, whose trees and seed are kept. With the same data and options, the
  /// result is the model that one fit gives.
  const Model* warm_start = nullptr;
  /// Grows the trees from this index on, to share one forest out among machines. See `merge`.
  std::size_t first_tree = 0;
  Progress progress;

  // These three are for boosted trees.
  LossFunction loss{};
  ScoringFunction scorer{};
  RoundCallback callback{};
  /// Boosted trees and the auto forest leave here what `predict` gives for each row, by models that
  /// did not learn from it; NaN for a row that was not held out. With a validation set, its rows
  /// take the place of the table's. It is left empty if no row was held out.
  std::vector<double>* held_out = nullptr;
  /// What the caller has already used of Options::max_time, as in reading the table.
  double seconds_spent = 0;
  /// Workers for the rows of boosted trees, or the recipes of an auto forest. The model is the same
  /// as in one process.
  const Cluster* cluster = nullptr;
};

}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
