// Growing the trees of a model: independently and in parallel, or one after another by boosting.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "stillwood/core/parallel.hpp"
#include "stillwood/grow/sample_drawer.hpp"
#include "stillwood/grow/tree_learner.hpp"
#include "stillwood/predict/route.hpp"

namespace stillwood::detail {

/// Everything that trees are grown from, but the rows.
struct Recipe {
  Options options;
  SplitterFactory splitters;
  const Guide* guide = nullptr;
  std::uint64_t seed = 0;
  Span<const Feature> features{};  ///< Oblique tests standardise by them.
};

struct Ensemble {
  std::vector<std::shared_ptr<const Tree>> trees;
  std::vector<double> weights;  ///< Empty if the trees count equally.
};

/// Trees first .. first + size - 1 of a forest. Each advances the monitor by one step.
inline Ensemble grow_forest(const Recipe& recipe, const Sample& whole, std::size_t first,
                            std::size_t size, const Crew& crew) {
  const Options& options = recipe.options;
  std::optional<Guide> structure;
  if (options.fixed_structure) {
    Sample all = whole;
    TreeLearner learner(options, whole, recipe.splitters, crew.monitor);
    structure.emplace(learner.learn(all, derive(recipe.seed, Stream::structure), nullptr),
                      GuideMode::features);
  }
  struct Worker {
    SampleDrawer drawer;
    TreeLearner learner;
  };
  std::vector<std::unique_ptr<Worker>> workers(crew.threads);
  Ensemble forest;
  forest.trees.resize(size);
  crew.for_each(size, [&](std::size_t t, std::size_t w) {
    if (!workers[w]) {
      workers[w].reset(
          new Worker{{options, whole}, {options, whole, recipe.splitters, crew.monitor}});
    }
    const std::uint64_t key = tree_key(recipe.seed, first + t);
    forest.trees[t] = std::make_shared<const Tree>(workers[w]->learner.learn(
        workers[w]->drawer.draw(key), key, structure ? &*structure : recipe.guide));
    crew.monitor.advance();
  });
  return forest;
}

/// AdaBoost.M1 (Freund and Schapire, 1996). It stops at a perfect tree, which is kept, and at a
/// tree no better than one half, which is dropped unless it is the first.
inline Ensemble grow_boosted(const Recipe& recipe, const Sample& whole, std::size_t size,
                             Monitor& monitor) {
  constexpr double least = 1e-300;  // Keeps weights positive and votes finite.
  TreeLearner learner(recipe.options, whole, recipe.splitters, monitor);
  Sample sample = whole;
  std::vector<Row> rows = whole.rows;
  std::vector<double> weights;
  for (Row& row : rows) {
    weights.resize(std::max<std::size_t>(weights.size(), row.index + 1U));
    weights[row.index] = whole.weight_of(row);
    row.count = 1;
  }
  Ensemble boosted;
  std::vector<bool> wrong(rows.size());
  for (std::size_t t = 0; t < size; ++t) {
    const auto tree =
        std::make_shared<const Tree>(learner.learn(sample, tree_key(recipe.seed, t), nullptr));
    double totals[2] = {0, 0};  // Right, wrong.
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::size_t leaf = route(*tree, recipe.features, [&](std::size_t f) {
        return learner.splitter().value(rows[i].index, f);
      });
      wrong[i] = tree->class_of(tree->leaves()[leaf]) != rows[i].label;
      totals[wrong[i] ? 1 : 0] += weights[rows[i].index];
    }
    // After an update the last tree's error is one half, up to rounding.
    const bool useless = totals[1] >= totals[0] * (1 - 1e-9);
    if (useless && t > 0) break;
    boosted.trees.push_back(tree);
    boosted.weights.push_back(useless ? 1 : -log(std::max(totals[1] / totals[0], least)));
    monitor.advance();
    if (useless || totals[1] == 0) break;
    // The wrong rows and the right ones now get half of the weight each.
    for (std::size_t i = 0; i < rows.size(); ++i) {
      double& weight = weights[rows[i].index];
      weight = std::max(weight / totals[wrong[i] ? 1 : 0] * (static_cast<double>(rows.size()) / 2),
                        least);
    }
    sample.rows = rows;
    sample.weights = weights.data();
  }
  return boosted;
}

inline Ensemble grow_ensemble(const Recipe& recipe, const Sample& whole, std::size_t first,
                              std::size_t size, const Crew& crew) {
  if (recipe.options.learner != Learner::adaboost_m1)
    return grow_forest(recipe, whole, first, size, crew);
  return grow_boosted(recipe, whole, size, crew.monitor);
}

}  // namespace stillwood::detail
