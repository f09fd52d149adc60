// The novelty detector: a pattern forest's pool and its account of usual series, with no members.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "stillwood/learn/provenance.hpp"
#include "stillwood/series/pattern_forest/pool_novelty.hpp"
#include "stillwood/series/pattern_forest/pool_parts.hpp"

namespace stillwood::detail {

inline Model fit_novelty_detector(SeriesFit& fit) {
  const TrainingSeries& training = fit.training;
  const Sample& sample = training.sample();
  require(!fit.validation, "a novelty detector takes no validation set; it holds out folds");
  require(sample.rows.size() >= RegimeTree::least_rows, "a novelty detector needs at least ",
          RegimeTree::least_rows, " normal series to learn their spread from; got ",
          sample.rows.size());
  const std::vector<double> magnitudes = training.check_magnitudes(fit.monitor);
  TestPool pool = draw_pool(fit, magnitudes);
  pool = pool.subset(tests_to_watch(pool, all_features(pool), training.shortest()),
                     training.n_channels());

  const ReadyPool ready(pool);
  const PoolPacking packing(ready, training, magnitudes, fit.monitor);
  const PoolSchedule schedule(sample,
                              training.any_folds(sample, PoolSchedule::most_folds, fit.seed),
                              pool.size(), subkey(fit.seed, Stream::rows));
  const PoolPart& part = schedule.parts()[0];
  const Span<const Row> rows(part.rows.data(), part.rows_in(blocks_for_novelty));
  fit.monitor.expect(rows.size());
  const PoolTable table(ready, packing, training, rows, fit.executor);
  std::optional<Novelty> novelty =
      novelty_of_part(pool, all_features(pool), packing, table, part, fit);
  require(novelty.has_value(),
          "a novelty detector needs at least two different series, to judge each by the others");

  Schema schema = training.targets().schema();
  schema.features.resize(pool.size());
  ModelParts model = begin_model(fit.options, schema, fit.seed, training.targets().fingerprint());
  model.series = std::make_shared<const SeriesParts>(
      pool_parts(training, std::move(pool), std::move(novelty)));
  model.provenance.tuned["validation"] = training.scheme().text(schema);
  return Model(std::move(model));
}

}  // namespace stillwood::detail
