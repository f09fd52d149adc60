// `pruning="auto"`: the beta whose subtree errs the least on rows that it has not seen.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "stillwood/grow/forest.hpp"
#include "stillwood/grow/pruning.hpp"
#include "stillwood/predict/predictor.hpp"
#include "stillwood/tune/folds.hpp"

namespace stillwood::detail {

inline constexpr std::size_t pruning_folds = 10;

/// The held-out error of one or more trees as a function of beta, up to a constant.
class PruningErrors {
 public:
  explicit PruningErrors(Span<const Feature> features) : features_(features) {}

  /// Judges a tree by rows whose features are `value_of(row index, feature)`. Regression errors are
  /// multiplied by the square of `unit`.
  template <class ValueOf>
  void add(const Tree& tree, const Sample& held_out, ValueOf value_of, const PowerOfTwo& unit) {
    const Pruner pruner = Pruner::by_information(tree);
    const Nodes& nodes = pruner.nodes();
    const bool classes = tree.shape().task == Task::classification;
    std::vector<std::size_t> majorities;
    for (std::size_t id = 0; classes && id < nodes.size(); ++id)
      majorities.push_back(argmax(nodes.value(id)));
    const auto error = [&](const Row& row, std::size_t id) {
      if (classes) return majorities[id] == row.label ? 0.0 : 1.0;
      double sum = 0;
      for (std::size_t s = 0; s < tree.shape().width; ++s) {
        sum += square(
            std::clamp(unit(nodes.value(id)[s] - held_out.responses_of(row)[s]), -1e100, 1e100));
      }
      return sum;
    };
    std::vector<double> saved(nodes.size());  // By each test, against a leaf in its place.
    for (const Row& row : held_out.rows) {
      std::size_t id = 0;
      const auto step = [&](const Test&, bool right) {
        const std::size_t next = right ? nodes.right(id) : nodes.left(id);
        saved[id] += held_out.weight_of(row) * (error(row, id) - error(row, next));
        id = next;
      };
      route(tree, features_, [&](std::size_t f) { return value_of(row.index, f); }, step);
    }
    for (std::size_t id = 0; id < nodes.size(); ++id) {
      if (saved[id] != 0) rises_.emplace_back(pruner.price_of(id), saved[id]);
    }
  }

  /// The best of a path's betas; the largest in a tie. Each stands for the geometric middle of the
  /// range that gives its subtree.
  double best(const std::vector<double>& betas) {
    std::sort(rises_.begin(), rises_.end());
    double error = 0;
    double least = infinity;
    double chosen = 0;
    for (std::size_t i = 0, next = 0; i < betas.size(); ++i) {
      const double middle =
          i + 1 < betas.size() ? std::sqrt(betas[i]) * std::sqrt(betas[i + 1]) : infinity;
      for (; next < rises_.size() && rises_[next].first <= middle; ++next)
        error += rises_[next].second;
      if (error <= least) chosen = betas[i];
      least = std::min(least, error);
    }
    return chosen;
  }

  void add(const PruningErrors& other) {
    rises_.insert(rises_.end(), other.rises_.begin(), other.rises_.end());
  }

 private:
  Span<const Feature> features_;
  std::vector<std::pair<double, double>> rises_;  // At this beta, the error rises by this much.
};

/// Chooses beta for `tree` by a validation set.
template <class ValueOf>
double choose_beta(const Tree& tree, const Recipe& recipe, const Sample& validation,
                   ValueOf value_of) {
  const Pruner pruner = Pruner::by_information(tree);
  PruningErrors errors(recipe.features);
  errors.add(tree, validation, value_of, pruner.nodes().unit());
  return errors.best(pruner.path().prices);
}

/// Chooses beta for `tree` by growing others like it, each without one fold.
inline double choose_beta(const Tree& tree, const Recipe& recipe, const Folds& folds,
                          const Crew& crew) {
  if (folds.size() == 0) return 0;
  const Pruner pruner = Pruner::by_information(tree);
  std::vector<PruningErrors> errors(folds.size(), PruningErrors(recipe.features));
  const Monitor::Stage stage(crew.monitor, 1, folds.size());
  crew.for_each(folds.size(), [&](std::size_t fold, std::size_t) {
    Sample rest = folds.without(fold);
    TreeLearner learner(recipe.options, rest, recipe.splitters, crew.monitor);
    const Tree pilot =
        learner.learn(rest, tree_key(derive(recipe.seed, Stream::pilots), fold), recipe.guide);
    errors[fold].add(
        pilot, folds.held_out(fold),
        [&](std::size_t row, std::size_t feature) {
          return learner.splitter().value(row, feature);
        },
        pruner.nodes().unit());
    crew.monitor.advance();
  });
  for (std::size_t fold = 1; fold < folds.size(); ++fold) errors[0].add(errors[fold]);
  return errors[0].best(pruner.path().prices);
}

}  // namespace stillwood::detail
