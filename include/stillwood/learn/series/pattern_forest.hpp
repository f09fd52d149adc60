// The pattern forest, after section 12.5 of Geurts (2002): extra-trees whose candidates are drawn
// from one pool of random temporal tests. Each test is computed once per training series.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "stillwood/learn/provenance.hpp"
#include "stillwood/learn/series/pool_drawer.hpp"
#include "stillwood/learn/series/pool_table.hpp"
#include "stillwood/learn/series/training_series.hpp"
#include "stillwood/model/renumbering.hpp"
#include "stillwood/split/random_splitter.hpp"
#include "stillwood/tune/softness_choice.hpp"

namespace stillwood::detail {

/// Among few series a wide search finds tests with wide margins, and is cheap. Among many it gains
/// nothing, and would take most of the time.
inline MaxFeatures candidates_for(std::size_t n_series) {
  return std::clamp(5 / real(n_series), 0.01, 0.04);
}

inline Calibration calibrate_on_pool(SeriesFit& fit, const TestPool& pool, const PoolTable& table,
                                     const Recipe& recipe, const Member& forest) {
  constexpr std::size_t n_folds = 5;
  constexpr std::size_t wanted = 2000;
  const Sample& sample = fit.training.sample();
  const std::uint64_t key = derive(fit.seed, Stream::pilots);
  std::optional<PoolTable> validation;
  if (fit.validation) validation.emplace(pool, *fit.validation, fit.crew);
  const HeldOut held_out =
      validation
          ? HeldOut(sample, validation->columns().table, fit.validation->sample(), wanted, key)
          : HeldOut(sample, table.columns().table, fit.training.folds(n_folds, fit.seed), wanted,
                    wanted, key);
  Schema schema = fit.training.targets().schema();
  schema.features.resize(pool.size());
  ModelParts model{std::make_shared<const Schema>(std::move(schema)), {forest}, {}, {}, nullptr};
  tune_softness(held_out, validation.has_value(), recipe, fit.crew, model);
  return model.output.calibration;
}

inline Model fit_pattern_forest(SeriesFit& fit) {
  const Options& options = fit.options;
  const TrainingSeries& training = fit.training;
  std::vector<double> class_factors = fit.training.take_class_factors();
  if (fit.validation) fit.validation->take_class_factors();
  fit.monitor.expect(training.sample().rows.size() + options.n_estimators);
  std::vector<const Signal*> signals;
  for (const Row& row : training.sample().rows) signals.push_back(&training.signal(row));
  const TestPool pool = PoolDrawer(std::move(signals), training.check_magnitudes(fit.monitor),
                                   derive(fit.seed, Stream::structure))
                            .draw(options.n_patterns, options.n_intervals, fit.crew);
  const PoolTable table(pool, training, fit.crew);
  SplitOptions split = split_options(options, pool.size());
  const bool by_size = options.max_features.rule == MaxFeatures::by_size;
  if (by_size) {
    split.max_features =
        candidates_per_node(candidates_for(training.sample().rows.size()), pool.size());
  }
  const Recipe recipe{options,
                      [&](Monitor& monitor) {
                        return std::make_unique<RandomSplitter>(table.columns(), split, monitor);
                      },
                      nullptr, fit.seed};
  Member forest = grow_forest(recipe, training.sample(), 0, options.n_estimators, fit.crew);
  Calibration calibration;
  if (wants_calibration(options)) calibration = calibrate_on_pool(fit, pool, table, recipe, forest);

  const FeatureRenumbering renumbering(forest.trees);
  SeriesParts series = training.begin_parts(SeriesKind::pool);
  series.pool = pool.subset(renumbering.kept());
  // A model has at least one feature, even if its trees are single leaves.
  if (series.pool.size() == 0) series.pool.interval_tests.emplace_back();
  // Only a forest that has met series of several lengths knows what to do with a short one.
  for (const Motif& motif : series.pool.motifs) {
    if (training.equal_lengths())
      series.min_length = std::max(series.min_length, motif.frame.span());
  }
  Schema schema = training.targets().schema();
  schema.features.resize(series.pool.size());
  ModelParts model = begin_model(options, schema, fit.seed, training.targets().fingerprint());
  for (auto& tree : forest.trees) {
    fit.monitor.poll();
    tree = renumbering.apply(*tree, schema.shape());
  }
  model.members = {std::move(forest)};
  model.output = {Link::identity, std::move(calibration), std::move(class_factors)};
  if (by_size) model.provenance.tuned["max_features"] = concat(split.max_features);
  model.series = std::make_shared<const SeriesParts>(std::move(series));
  return Model(std::move(model));
}

}  // namespace stillwood::detail
