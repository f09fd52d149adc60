// What a pattern forest keeps for its quantiles, intervals and sets.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "stillwood/learn/uncertainty.hpp"
#include "stillwood/model/renumbering.hpp"
#include "stillwood/series/pattern_forest/pool_blend.hpp"
#include "stillwood/series/training/training_series.hpp"

namespace stillwood::detail {

/// The few features from which the scale of errors is learned, in ascending order: some from all
/// over the pool, and the case values. Classes need none.
inline std::vector<std::size_t> features_for_spread(const Model& model) {
  constexpr std::size_t most = 96;
  if (model.task() == Task::classification) return {};
  const TestPool& pool = model.series()->pool;
  const std::size_t n_temporal = std::min(most, pool.first_case_test());
  std::vector<std::size_t> features;
  features.reserve(n_temporal);
  for (std::size_t i = 0; i < n_temporal; ++i)
    features.push_back(i * pool.first_case_test() / n_temporal);
  for (std::size_t i = 0; i < std::min(most, pool.case_tests.size()); ++i)
    features.push_back(pool.first_case_test() + i);
  return features;
}

/// The model with its uncertainty, from what was predicted for the `validation_rows` among
/// `series`.
inline Model with_uncertainty(const Model& model, const TrainingSeries& series,
                              const Sample& validation_rows, const MemberPredictions& predictions,
                              SeriesFit& fit) {
  const std::size_t n_rows = predictions.n_rows();
  const std::size_t width = model.width();
  const std::vector<std::size_t> features = features_for_spread(model);
  const TestPool pool = model.series()->pool.subset(features, series.n_channels());
  const ReadyPool ready(pool);
  std::vector<double> values(n_rows * features.size());
  std::vector<PoolEvaluator> evaluators(fit.executor.threads);
  fit.executor.for_each(validation_rows.rows.size(), [&](std::size_t i, std::size_t worker) {
    const Row& row = validation_rows.rows[i];
    evaluators[worker].evaluate(ready, series.signal(row),
                                values.data() + row.index * features.size(), fit.monitor);
  });

  const Sample& sample = fit.training.sample();
  const ValidationPlan plan(sample, {values.data(), n_rows, features.size()}, validation_rows,
                            SIZE_MAX, 0);
  Evidence evidence{plan, {}, std::vector<std::uint32_t>(n_rows)};
  std::vector<double> finished(n_rows * width);
  predictions.finish(model, finished);
  std::map<std::int64_t, std::uint32_t> firsts;
  for (const Row& row : plan.trials()[0].validation.rows) {
    for (std::size_t k = 0; k < width; ++k)
      evidence.predictions.push_back(finished[row.index * width + k]);
    evidence.units[row.index] = firsts.emplace(series.group_of(row), row.index).first->second;
  }
  evidence.units_are_runs = series.scheme().by_runs;
  Schema few = model.schema();
  few.features.assign(features.size(), {});
  Uncertainty kept = UncertaintyLearner(evidence, sample, few, fit.seed).learn(fit.executor);
  for (auto& tree : kept.spread.trees) {
    tree = with_rules(*tree, Spread::shape_for(model.n_features()), [&](Rule& rule) {
      const bool is_prediction = rule.feature == features.size();
      rule.feature =
          static_cast<std::uint32_t>(is_prediction ? model.n_features() : features[rule.feature]);
    });
  }
  ModelParts parts = model.parts();
  parts.uncertainty = std::make_shared<const Uncertainty>(std::move(kept));
  return Model(std::move(parts));
}

}  // namespace stillwood::detail
