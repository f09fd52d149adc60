// What the learners that boost take from a fit.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "stillwood/grow/column_binner.hpp"
#include "stillwood/learn/table/table_fit.hpp"
#include "stillwood/tune/early_stopping.hpp"
#include "stillwood/tune/quantile_shift.hpp"

namespace stillwood::detail {

inline void check_targets(const Options& options, const Sample& sample, const char* name) {
  require(sample.shape.width == 1, option_text(options.learner), " takes one output; ", name,
          " has ", sample.shape.width);
  if (options.loss != Loss::poisson && options.loss != Loss::gamma) return;
  for (const Row& row : sample.rows) {
    const double y = sample.responses_of(row)[0];
    if (y > 0 || (y == 0 && options.loss == Loss::poisson)) continue;
    fail(name, " holds ", y, " at row ", row.index, "; with loss='", option_text(options.loss),
         "', targets must be ", options.loss == Loss::poisson ? "at least 0" : "positive");
  }
}

/// The fit's rows under its loss, which must suit the targets.
inline BoostingRows boosting_rows(const TableFit& fit) {
  const Options& options = fit.options;
  const Sample& sample = fit.sample();
  const Table x_val = fit.validation() == nullptr ? Table() : fit.extras.validation->x;
  if (options.task == Task::classification)
    return {fit.data.x, sample, x_val, fit.validation(), loss_of_classes(sample.shape.width)};
  check_targets(options, sample, "y");
  if (fit.validation() != nullptr) check_targets(options, *fit.validation(), "y_val");
  const auto positive = [&](const Row& row) { return sample.responses_of(row)[0] > 0; };
  require(options.loss != Loss::poisson ||
              std::any_of(sample.rows.begin(), sample.rows.end(), positive),
          "y is 0 throughout; with loss='poisson', some target must be positive");
  return {fit.data.x, sample, x_val, fit.validation(),
          loss_of_targets(options.loss, options.chosen_quantile())};
}

/// Every judging row is kept, as boosters learn from all the others. A large table holds out a
/// smaller share.
inline HeldOut boosting_folds(TableFit& fit, std::size_t wanted_rows) {
  const std::size_t n_folds = std::clamp<std::size_t>(fit.sample().rows.size() / 20000, 5, 20);
  return fit.held_out(n_folds, wanted_rows, SIZE_MAX);
}

/// The places of a trial's judging rows.
inline std::vector<std::uint32_t> judges_of(const BoostingRows& rows, const Trial& trial) {
  std::vector<std::uint32_t> places;
  places.reserve(trial.judging.rows.size());
  for (const Row& row : trial.judging.rows)
    places.push_back(rows.place_of(row.index, rows.size() > rows.n_training()));
  return places;
}

/// The quantile_shift of boosters, one for each trial, after so many rounds.
inline double shift_of_boosters(const TableFit& fit, const BoostingRows& rows,
                                const HeldOut& held_out, const ModelParts& model,
                                const std::deque<Booster>& boosters, std::size_t n_rounds) {
  if (!rows.loss().quantile()) return 0;
  std::vector<Model> models;
  models.reserve(boosters.size());
  for (const Booster& booster : boosters)
    models.emplace_back(ModelParts{model.schema, {booster.member(n_rounds)}, {}, {}, nullptr});
  return quantile_shift(held_out, predict_cases(held_out, models, fit.crew),
                        *rows.loss().quantile());
}

/// More rows bear more rounds, and so need longer steps for the rounds to stay few. With several
/// scores a round has several trees, which calls for the same.
inline double pace(const BoostingRows& rows) {
  const auto n = static_cast<double>(rows.n_training());
  const auto n_scores = static_cast<double>(rows.base().size());
  return std::min(pow(std::max(n / 5000, 1.0), 0.25) * std::sqrt(std::max(n_scores / 2, 1.0)), 4.0);
}

/// A leaf whose hessians are a small part of the ridge could hardly move, and is not worth a test.
inline double least_hessian_under(double ridge) { return std::clamp(ridge / 50, 1e-3, 0.06); }

/// Ten rows a leaf, or for a quantile five beyond it; fewer where those would leave few leaves.
inline std::size_t usual_leaf_rows(const BoostingRows& rows) {
  const double level = rows.loss().quantile().value_or(0.5);
  return std::clamp<std::size_t>(rows.n_training() / 40, 1,
                                 count_of(5.001 / std::min(level, 1 - level)));
}

/// Those of boosted trees, from their options.
inline BoostingSettings boosting_settings(const TableFit& fit, const BoostingRows& rows) {
  const Options& options = fit.options;
  const Amount drawn = options.max_samples.value_or(1.0);
  const auto& leaf_rows = options.min_samples_leaf.value;
  BoostingSettings settings;
  settings.learning_rate = options.learning_rate.value.value_or(
      options.n_estimators.is_auto() ? round_whole(40 * pace(rows)) / 1000 : 0.1);
  settings.max_leaves = options.max_leaf_nodes;
  settings.max_depth = options.max_depth.value_or(SIZE_MAX);
  settings.min_leaf_rows = leaf_rows ? rows_in(fit.sample(), *leaf_rows) : usual_leaf_rows(rows);
  settings.ridge = options.l2_regularization;
  settings.min_leaf_hessian = least_hessian_under(settings.ridge);
  settings.row_share = std::min(
      drawn.is_fraction ? drawn.value : drawn.value / static_cast<double>(rows.n_training()), 1.0);
  settings.search.max_columns = candidates_per_node(options.max_features, fit.data.x.columns());
  settings.search.random_thresholds = options.splitter == SplitterKind::uniform;
  settings.search.least_category_rows = std::min(settings.min_leaf_rows, usual_leaf_rows(rows));
  settings.search.directions = options.directions();
  return settings;
}

/// Nothing else is kept of dense columns by row. A node draws the same share of a wide table's
/// columns as it would have if the rare ones had not been left out.
inline std::shared_ptr<const BinnedTable> binned_table(TableFit& fit, const BoostingRows& rows,
                                                       BoostingSettings& settings) {
  const BinnedColumns columns =
      bin_columns(rows, fit.table().columns().profiles, fit.options.max_bins,
                  settings.search.least_category_rows, fit.crew);
  auto table = std::make_shared<const BinnedTable>(columns, rows.size(), fit.crew);
  for (const auto& column : columns) {
    if (!column->zero_bin) column->bins = column->high_bins = std::vector<std::uint8_t>();
  }
  std::size_t& drawn = settings.search.max_columns;
  if (columns.size() > many_features) drawn = 1 + drawn * table->columns().size() / columns.size();
  return table;
}

}  // namespace stillwood::detail
