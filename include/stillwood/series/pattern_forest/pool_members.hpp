// The members of a pattern forest while they learn, one part of the series at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "stillwood/series/pattern_forest/pool_blend.hpp"
#include "stillwood/series/pattern_forest/pool_novelty.hpp"
#include "stillwood/series/pattern_forest/pool_ridge.hpp"
#include "stillwood/series/pattern_forest/pool_trees.hpp"

namespace stillwood::detail {

struct HeldOut {
  MemberPredictions predictions;
  Sample validation_rows;  ///< The training rows whose predictions may judge the blend.
};

class PoolMembers {
 public:
  /// `sample` has the training series to learn from. `magnitudes` are by channel. Without
  /// `holds_out`, there will be no held-out predictions.
  PoolMembers(SeriesFit& fit, const Sample& sample, const TestPool& pool,
              const std::vector<double>& magnitudes, bool holds_out)
      : fit_(fit),
        sample_(sample),
        pool_(pool),
        packing_(pool_, fit.training, magnitudes, fit.monitor),
        schedule_(sample, fit.training.any_folds(sample, PoolSchedule::most_folds, fit.seed),
                  packing_.n_columns(), subkey(fit.seed, Stream::rows)),
        trees_(fit.options, schedule_, holds_out, packing_.n_columns(), fit.seed) {
    if (fit.options.ridge) ridge_.emplace(sample, schedule_, pool, packing_);
    if (ridge_ && !ridge_->is_useful()) ridge_.reset();
  }

  /// The steps by which `learn` advances the monitor.
  std::size_t n_steps() const { return schedule_.n_rows() + trees_.n_steps(); }

  /// Learns from the sample, and returns its held-out predictions. Unless `novelty` is null, it
  /// receives the account of usual series.
  HeldOut learn(std::optional<Novelty>* novelty) {
    MemberPredictions plan = no_predictions(fit_.training);
    for (const PoolPart& part : schedule_.parts()) {
      PoolTable table(pool_, packing_, fit_.training, part.rows, fit_.executor);
      trees_.learn(part, table, packing_.n_features(), fit_.executor);
      plan.set(part.rows, trees_.predict(table, part.folds, fit_.executor),
               ridge_ ? ridge_->learn(part, table, fit_.executor) : std::vector<double>());
      if (novelty == nullptr || &part != &schedule_.parts().back()) continue;
      const TestPool& pool = pool_.tests();
      const auto kept = ridge_ ? all_features(pool) : trees_.features_in_use(packing_);
      *novelty = novelty_of_part(pool, tests_to_watch(pool, kept, fit_.training.shortest()),
                                 packing_, table, part, fit_);
    }
    return {std::move(plan), {sample_, schedule_.validation_rows(sample_.shape.width)}};
  }

  /// Sets the predictions of `all`, which are rows of `series`.
  void predict(const TrainingSeries& series, const std::vector<Row>& all,
               MemberPredictions& predictions) const {
    constexpr std::size_t batch = 1024;
    for (std::size_t first = 0; first < all.size(); first += batch) {
      const Span<const Row> rows(&all[first], std::min(batch, all.size() - first));
      const PoolTable table(pool_, packing_, series, rows, fit_.executor);
      predictions.set(rows, trees_.predict(table, {}, fit_.executor),
                      ridge_ ? ridge_->predict(table, fit_.executor) : std::vector<double>());
    }
  }

  MemberPredictions no_predictions(const TrainingSeries& series) const {
    return {series.signals().size(), sample_.shape.width};
  }

  std::size_t n_trees() const { return trees_.n_trees(); }
  std::size_t candidates() const { return trees_.candidates(); }

  /// Hands over the trees and then any ridge, and fills in the pool's `features`.
  std::vector<Member> finish(std::vector<Feature>& features) {
    features.resize(packing_.n_features());
    std::vector<Member> members{trees_.finish(packing_, fit_.monitor)};
    if (ridge_) members.push_back(ridge_->finish(features));
    return members;
  }

 private:
  SeriesFit& fit_;
  const Sample& sample_;
  ReadyPool pool_;
  PoolPacking packing_;
  PoolSchedule schedule_;
  PoolTrees trees_;
  std::optional<PoolRidge> ridge_;
};

}  // namespace stillwood::detail
