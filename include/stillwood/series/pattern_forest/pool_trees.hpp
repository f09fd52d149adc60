// The trees of a pattern forest. Each leaves out one fold, which it then predicts, so held-out
// predictions cost nothing. Where a fold is too large to spare, or the trees are few, they learn
// from all rows, and pilots that are not kept predict the fold.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "stillwood/forest/forest.hpp"
#include "stillwood/model/renumbering.hpp"
#include "stillwood/predict/block.hpp"
#include "stillwood/series/pattern_forest/favourites.hpp"
#include "stillwood/series/pattern_forest/pool_schedule.hpp"
#include "stillwood/series/pattern_forest/pool_table.hpp"
#include "stillwood/tree/random/random_splitter.hpp"

namespace stillwood::detail {

class PoolTrees {
 public:
  /// Without `holds_out`, no fold is left out or predicted.
  PoolTrees(const Options& options, const PoolSchedule& schedule, bool holds_out,
            std::size_t n_columns, std::uint64_t seed)
      : options_(options),
        split_(split_options(options, n_columns)),
        seed_(seed),
        n_trees_(options.n_estimators.value.value_or(options.max_tests ? few_trees : usual_trees)) {
    if (options.max_features.rule == MaxFeatures::by_size)
      split_.max_features = candidates_per_node(
          candidates_for(schedule.n_rows(), n_columns, options.max_tests.has_value()), n_columns);
    constexpr std::size_t least_fold_trees = 4;
    constexpr std::size_t most_pilots = 20;
    const std::size_t n_trees = n_trees_;
    const std::size_t n_folds = holds_out ? schedule.n_folds() : 0;
    const std::size_t n_parts = schedule.parts().size();
    const auto can_spare = [&](std::size_t fold) {
      return n_trees >= least_fold_trees * n_folds &&
             4 * schedule.fold_size(fold) <= schedule.n_rows();
    };
    for (std::size_t t = 0; t < n_trees; ++t) {
      const bool spares = n_folds > 0 && can_spare(t % n_folds);
      plans_.push_back({t * n_parts / n_trees, spares ? t % n_folds : no_fold, nullptr});
    }
    for (std::size_t fold = 0; fold < n_folds; ++fold) {
      const std::size_t size = std::clamp(n_trees / n_folds, least_fold_trees, most_pilots);
      for (std::size_t t = 0; t < size && !can_spare(fold); ++t)
        plans_.push_back({t * n_parts / size, fold, nullptr});
    }
  }

  /// The steps by which all parts advance the monitor.
  std::size_t n_steps() const { return plans_.size(); }
  std::size_t n_trees() const { return n_trees_; }
  std::size_t candidates() const { return split_.max_features; }

  /// Grows a part's share of the trees.
  void learn(const PoolPart& part, PoolTable& table, std::size_t n_features,
             const Executor& executor) {
    const auto favourites =
        favourites_by_fold(part, table, n_features, split_.max_features, executor);
    std::vector<std::size_t> plain;
    for (std::size_t fold = 0; fold <= no_fold; ++fold) {
      std::vector<std::size_t> own;
      for (std::size_t t = 0; t < plans_.size(); ++t) {
        if (plans_[t].part == part.number && plans_[t].fold == fold) own.push_back(t);
      }
      if (favourites[fold].empty()) {
        plain.insert(plain.end(), own.begin(), own.end());
      } else if (!own.empty()) {
        Random random(
            subkey(subkey(seed_, Stream::perturbation), part.number * (no_fold + 1) + fold));
        grow(own, part, table,
             view_favouring(favourites[fold], table.sample(), split_.max_features, random),
             executor);
      }
    }
    grow(plain, part, table, {}, executor);
  }

  /// In ascending order.
  std::vector<std::size_t> features_in_use(const PoolPacking& packing) const {
    std::set<std::size_t> used;
    for (std::size_t t = 0; t < n_trees_; ++t) {
      for (const Test& test : plans_[t].tree->tests()) used.insert(packing.feature_of(test.source));
    }
    return {used.begin(), used.end()};
  }

  /// The mean prediction for each row of a table. Given the rows' folds, it is that of the trees so
  /// far that left the row's fold out, or NaN if there are none.
  std::vector<double> predict(const PoolTable& table, Span<const std::size_t> folds,
                              const Executor& executor) const {
    const std::size_t width = table.sample().shape.width;
    const std::size_t n_rows = table.sample().rows.size();
    const std::size_t n_plans = folds.empty() ? n_trees_ : plans_.size();
    constexpr std::size_t batch = 256;
    std::vector<double> means(n_rows * width);
    executor.for_each((n_rows + batch - 1) / batch, [&](std::size_t b, std::size_t) {
      const std::size_t end = std::min(n_rows, (b + 1) * batch);
      double counts[batch] = {};
      for (std::size_t t = 0; t < n_plans; ++t) {
        const Plan& plan = plans_[t];
        for (std::size_t i = b * batch; plan.tree && i < end; ++i) {
          if (!folds.empty() && folds[i] != plan.fold) continue;
          const auto value = [&](std::size_t column) -> double { return table.column(column)[i]; };
          add_leaf(*plan.tree, route(*plan.tree, {}, value), false, 1, &means[i * width]);
          ++counts[i % batch];
        }
      }
      for (std::size_t i = b * batch * width; i < end * width; ++i) {
        const double count = counts[i / width % batch];
        means[i] = count > 0 ? means[i] / count : not_a_number;
      }
    });
    return means;
  }

  /// Hands over the forest, with tests on the features themselves.
  AveragedTrees finish(const PoolPacking& packing, Monitor& monitor) {
    AveragedTrees forest;
    plans_.resize(n_trees_);
    std::vector<double> spreads(packing.n_features());
    for (const Plan& plan : plans_) {
      for (const Test& test : plan.tree->tests()) {
        double& spread = spreads[packing.feature_of(test.source)];
        if (options_.max_tests && test.threshold != largest)
          spread = std::max(spread, std::abs(test.threshold));
      }
    }
    for (Plan& plan : plans_) {
      monitor.poll();
      Shape shape = plan.tree->shape();
      shape.n_features = packing.n_features();
      forest.trees.push_back(with_rules(*std::exchange(plan.tree, nullptr), shape, [&](Rule& rule) {
        packing.unpack(rule);
        shorten(rule.threshold, spreads[rule.feature] / packing.watched(rule.feature).unit);
      }));
    }
    return forest;
  }

 private:
  static constexpr std::size_t usual_trees = 150;
  /// Under max_tests. Trees take most of a device's flash, and more gain little on so few tests.
  static constexpr std::size_t few_trees = 16;
  static constexpr std::size_t no_fold = PoolSchedule::most_folds;

  struct Plan {
    std::size_t part = 0;
    std::size_t fold = no_fold;  // The one that it leaves out.
    std::shared_ptr<const Tree> tree;
  };

  /// Among few series a wide search finds tests with wide margins, and is cheap. Among many it
  /// gains nothing, and would take most of the time. Tests that were chosen are all worth trying.
  static MaxFeatures candidates_for(std::size_t n_series, std::size_t n_columns, bool are_chosen) {
    const double share = std::clamp(5 / real(n_series), 0.005, 0.04);
    return are_chosen ? std::clamp(24 / real(n_columns), share, 1.0) : share;
  }

  /// A threshold that is a float takes half the flash of a device. It was drawn at random, so it
  /// may move by a small part of the `spread` of those on its test.
  static void shorten(double& threshold, double spread) {
    if (!(std::abs(threshold) < 1e38)) return;
    const double shorter = static_cast<float>(threshold);
    if (std::abs(shorter - threshold) <= 1e-3 * spread) threshold = shorter;
  }

  /// Grows the trees of some plans, on a view of the table.
  void grow(const std::vector<std::size_t>& numbers, const PoolPart& part, PoolTable& table,
            const ColumnView& view, const Executor& executor) {
    const Columns columns = table.view(view);
    const SplitterFactory splitters = [&](Monitor& monitor) {
      return make_random_splitter(columns, split_, monitor);
    };
    const Shape& shape = table.sample().shape;
    Sample whole = table.sample();
    whole.shape.n_features = columns.profiles.size();
    const std::size_t first_copy = whole.shape.n_features - view.copies.size();
    std::vector<std::optional<TreeLearner>> learners(executor.threads);
    executor.for_each(numbers.size(), [&](std::size_t i, std::size_t worker) {
      Plan& plan = plans_[numbers[i]];
      if (!learners[worker]) learners[worker].emplace(options_, whole, splitters, executor.monitor);
      Sample sample{whole, {}};
      for (const Row& row : whole.rows) {
        if (part.folds[row.index] != plan.fold) sample.rows.push_back(row);
      }
      if (sample.rows.empty()) sample.rows = whole.rows;
      const Tree tree = learners[worker]->learn(sample, tree_key(seed_, numbers[i]), nullptr);
      plan.tree = with_rules(tree, shape, [&](Rule& rule) {
        if (rule.feature >= first_copy)
          rule.feature = static_cast<std::uint32_t>(view.copies[rule.feature - first_copy]);
      });
      executor.monitor.advance();
    });
  }

  const Options& options_;
  SplitOptions split_;
  std::uint64_t seed_;
  std::size_t n_trees_;
  std::vector<Plan> plans_;  // The trees that are kept, and then the pilots.
};

}  // namespace stillwood::detail
