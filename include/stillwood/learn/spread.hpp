// Learning how the scale of a model's errors varies from row to row. See Spread.
//
// The trees come in pairs, which learn from the two halves of the units. So every row is scored by
// trees that saw neither it nor its group, as a new row will be, and none is set aside for that.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "stillwood/grow/forest.hpp"
#include "stillwood/learn/table/training_table.hpp"
#include "stillwood/tune/conformal_scores.hpp"

namespace stillwood::detail {

class SpreadLearner {
 public:
  /// `errors` has each row's error as its score. `inputs` has its features and its prediction.
  SpreadLearner(const Dataset& inputs, std::vector<ScoredRow> errors, const Crew& crew)
      : inputs_(inputs), rows_(std::move(errors)), crew_(crew), means_(2 * rows_.size()) {}

  /// Returns the spread, and the rows with their scores under it.
  std::pair<Spread, std::vector<ScoredRow>> learn(std::uint64_t key) && {
    Spread spread;
    if (std::vector<std::uint32_t> units = number_units(); units.size() >= 2 && bound_errors()) {
      auto trees = grow(std::move(units), key);
      if (choose_shrinkage(spread)) spread.trees = std::move(trees);
    }
    if (spread.trees.empty()) return {Spread(), std::move(rows_)};
    for (std::size_t i = 0; i < rows_.size(); ++i)
      rows_[i].score /= spread.scale(&means_[2 * i], rows_[i].score);
    return {std::move(spread), std::move(rows_)};
  }

 private:
  static constexpr std::size_t n_pairs = 20;
  static constexpr std::size_t least_rows = 100;

  /// Numbers the units from 0 up, and lists them.
  std::vector<std::uint32_t> number_units() {
    std::map<std::uint32_t, std::uint32_t> numbers;
    for (ScoredRow& row : rows_)
      row.unit =
          numbers.emplace(row.unit, static_cast<std::uint32_t>(numbers.size())).first->second;
    std::vector<std::uint32_t> units(numbers.size());
    std::iota(units.begin(), units.end(), 0U);
    return units;
  }

  /// Brings the errors into [-1, 1]. The largest few are cut short, so that an outlier cannot set
  /// the scale around it. Returns false if there is too little to learn from.
  bool bound_errors() {
    if (rows_.size() < least_rows) return false;
    std::vector<WeightedValue> sizes;
    for (const ScoredRow& row : rows_) sizes.push_back({std::abs(row.score), 1});
    const double most = weighted_quantile(sizes, 1 - std::max(0.005, 2.5 / real_size()));
    if (most == 0) return false;
    for (const ScoredRow& row : rows_) errors_.push_back(std::clamp(row.score, -most, most) / most);
    return true;
  }

  double real_size() const { return static_cast<double>(rows_.size()); }

  /// Also fills in each row's means, from the trees that did not see it.
  std::vector<std::shared_ptr<const Tree>> grow(std::vector<std::uint32_t> units,
                                                std::uint64_t key) {
    const std::size_t n_columns = inputs_.x.columns();
    std::vector<double> parts;
    std::vector<double> weights;
    Sample all{{Spread::shape_for(n_columns - 1)}, {}};
    for (std::uint32_t i = 0; i < rows_.size(); ++i) {
      parts.insert(parts.end(), {std::max(-errors_[i], 0.0), std::max(errors_[i], 0.0)});
      weights.push_back(rows_[i].weight);
      all.rows.push_back({i, 0, 1});
    }
    if (std::adjacent_find(weights.begin(), weights.end(), std::not_equal_to<>()) != weights.end())
      all.weights = weights.data();
    all.responses = parts.data();
    std::vector<Sample> halves(2 * n_pairs, Sample{all, {}});
    for (std::size_t pair = 0; pair < n_pairs; ++pair) {
      Random(derive(derive(key, Stream::rows), pair)).shuffle_front(units, units.size());
      for (const Row& row : all.rows)
        halves[2 * pair + units[rows_[row.index].unit] % 2].rows.push_back(row);
    }

    Options options(Learner::extra_trees, Task::regression);
    options.min_samples_leaf = std::clamp<std::size_t>(rows_.size() / 800, 5, 25);
    SplitOptions split = split_options(options, n_columns);
    split.max_features = std::min((3 * n_columns + 4) / 5, 16 + n_columns / 8);
    Schema schema;
    TrainingTable table(inputs_, all, schema, crew_.monitor);
    const Recipe recipe{options, table.splitters(SplitterKind::uniform, split, crew_), nullptr,
                        key};
    std::vector<std::shared_ptr<const Tree>> trees(halves.size());
    const Monitor::Stage stage(crew_.monitor, 1, trees.size());
    crew_.for_each(trees.size(), [&](std::size_t t, std::size_t) {
      trees[t] = grow_forest(recipe, halves[t], t, 1, crew_.alone()).trees[0];
    });
    for (std::size_t t = 0; t < trees.size(); ++t) {
      crew_.monitor.poll();
      for (const Row& row : halves[t ^ 1].rows) {
        add_spread(
            *trees[t], [&](std::size_t f) { return inputs_.x(row.index, f); }, 1.0 / n_pairs,
            &means_[2 * std::size_t{row.index}]);
      }
    }
    return trees;
  }

  /// Chooses how far the trees are believed. Returns false if they hardly beat one scale for all.
  bool choose_shrinkage(Spread& best) const {
    double mean = 0;
    for (const double error : errors_) mean += std::abs(error) / real_size();
    const std::vector<double> nothing(means_.size());
    double least = 0.995 * pinball_loss(Spread(), nothing);
    bool found = false;
    for (const double crossing : {1.0, 0.3}) {
      for (const double common : {2.0, 0.7, 0.2, 0.02}) {
        const Spread tried{{}, crossing, std::max(common * mean, Spread::least_common)};
        const double loss = pinball_loss(tried, means_);
        if (!(loss < least)) continue;
        least = loss;
        best = tried;
        found = true;
      }
    }
    return found;
  }

  /// Of the ends of the intervals that hold 80% and 95%.
  double pinball_loss(const Spread& spread, const std::vector<double>& means) const {
    std::vector<WeightedValue> scores;
    for (std::size_t i = 0; i < rows_.size(); ++i)
      scores.push_back({errors_[i] / spread.scale(&means[2 * i], errors_[i]), rows_[i].weight});
    double loss = 0;
    for (const double level : {0.025, 0.1, 0.9, 0.975}) {
      const double score = weighted_quantile(scores, level);
      for (std::size_t i = 0; i < rows_.size(); ++i) {
        const double miss = errors_[i] - score * spread.scale(&means[2 * i], score);
        loss += rows_[i].weight * std::max(level * miss, (level - 1) * miss);
      }
    }
    return loss;
  }

  const Dataset& inputs_;
  std::vector<ScoredRow> rows_;
  const Crew& crew_;
  std::vector<double> errors_;  // Bounded.
  std::vector<double> means_;   // Two a row.
};

}  // namespace stillwood::detail
