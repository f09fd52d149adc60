// A fitted model: immutable, cheap to copy, and safe to share between threads.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "stillwood/core/error.hpp"
#include "stillwood/core/limits.hpp"
#include "stillwood/model/nodes.hpp"
#include "stillwood/model/schema.hpp"
#include "stillwood/model/series_parts.hpp"
#include "stillwood/model/soft_tree.hpp"
#include "stillwood/model/tree.hpp"

namespace stillwood {

/// Whether a tree of an ensemble gives its probabilities, or one vote for its best class.
enum class Voting : std::uint8_t { soft, hard };

using TextMap = std::map<std::string, std::string>;

/// How a model came to be. Prediction needs none of it.
struct Provenance {
  std::string learner;  ///< For example "random_forest".
  TextMap options;      ///< Every option of the learner, as Options::set reads it.
  TextMap tuned;        ///< What each "auto" became.
  TextMap notes;        ///< Free for the program that saves the model.
  std::uint64_t seed = 0;
  std::uint64_t fingerprint = 0;  ///< A hash of the training data, plus the first tree's index.
  Impurity impurity = Impurity::gini;
};

struct ModelParts {
  std::shared_ptr<const Schema> schema;
  std::vector<std::shared_ptr<const Tree>> trees;
  std::vector<double> tree_weights;  ///< One per tree, or none if the trees count equally.
  Voting voting = Voting::soft;
  Softness softness;
  Provenance provenance;
  std::shared_ptr<const SeriesParts> series;  ///< Null in a model of tables.
};

class Model {
 public:
  /// Checks that the parts fit together.
  explicit Model(ModelParts parts) {
    validate(parts);
    auto state = std::make_shared<State>();
    for (std::size_t t = 0; t < parts.trees.size(); ++t) {
      const Tree& tree = *parts.trees[t];
      state->n_nodes += tree.n_nodes();
      state->oblique |= tree.n_terms() > 0;
      state->total_weight += parts.tree_weights.empty() ? 1 : parts.tree_weights[t];
      if (parts.softness.is_soft())
        state->soft_trees.emplace_back(tree, *parts.schema, parts.softness);
    }
    for (std::size_t f = 0; f < parts.schema->features.size(); ++f) {
      if (parts.schema->features[f].categorical) state->categorical.push_back(f);
    }
    state->parts = std::move(parts);
    state_ = std::move(state);
  }

  const ModelParts& parts() const { return state_->parts; }
  const Schema& schema() const { return *parts().schema; }
  const Softness& softness() const { return parts().softness; }
  const Provenance& provenance() const { return parts().provenance; }
  /// How a model of series makes its features; null in a model of tables.
  const SeriesParts* series() const { return parts().series.get(); }
  Task task() const { return schema().task; }
  std::size_t n_features() const { return schema().features.size(); }
  /// The values in one prediction: a probability per class, or the outputs.
  std::size_t width() const { return schema().shape().width; }
  std::size_t n_trees() const { return parts().trees.size(); }
  std::size_t n_nodes() const { return state_->n_nodes; }
  const Tree& tree(std::size_t t) const { return *parts().trees[t]; }
  double tree_weight(std::size_t t) const {
    return parts().tree_weights.empty() ? 1 : parts().tree_weights[t];
  }
  double total_tree_weight() const { return state_->total_weight; }
  bool is_soft() const { return !state_->soft_trees.empty(); }
  bool is_oblique() const { return state_->oblique; }
  const std::vector<std::size_t>& categorical_features() const { return state_->categorical; }
  /// Only for a soft model.
  const detail::SoftTree& soft_tree(std::size_t t) const { return state_->soft_trees[t]; }

  /// One tree as a model of its own, with the same noise but no calibration.
  Model member(std::size_t t) const {
    detail::require(t < n_trees(), "tree ", t, " is out of range: the model has ", n_trees());
    ModelParts one{parts().schema, {parts().trees[t]}, {}, Voting::soft, softness(), {},
                   parts().series};
    one.softness.exponent = 1;
    one.softness.class_factors.clear();
    one.provenance.learner = "decision_tree";
    one.provenance.impurity = provenance().impurity;
    return Model(std::move(one));
  }

  /// The same trees, predicted at another noise level (one, or one per feature). The result is
  /// the plain expectation: a calibration fitted for another level is dropped.
  Model with_noise_level(const std::vector<double>& levels) const {
    detail::require(levels.size() == 1 || levels.size() == n_features(), "noise_level has ",
                    levels.size(), " values; give one, or one for each of ", n_features(),
                    " features");
    for (const double level : levels) {
      detail::require(level >= 0 && std::isfinite(level),
                      "noise_level must be finite and at least 0; got ", level);
    }
    ModelParts next = parts();
    next.softness.levels = levels;
    next.softness.exponent = 1;
    next.provenance.tuned.erase("noise_level");
    next.provenance.options["noise_level"] =
        levels.size() == 1 ? detail::concat(levels[0]) : detail::list_text(levels);
    if (next.provenance.options.count("calibrate") != 0)
      next.provenance.options["calibrate"] = "auto";
    return Model(std::move(next));
  }

 private:
  struct State {
    ModelParts parts;
    std::vector<detail::SoftTree> soft_trees;
    std::vector<std::size_t> categorical;
    std::size_t n_nodes = 0;
    double total_weight = 0;
    bool oblique = false;
  };

  static void validate(const ModelParts& parts) {
    using detail::require_valid;
    require_valid(parts.schema != nullptr, "it has no schema");
    detail::validate(*parts.schema);
    const Shape shape = parts.schema->shape();
    if (parts.series) detail::validate(*parts.series, *parts.schema);
    require_valid(!parts.trees.empty() && parts.trees.size() <= limits::trees,
                  "bad number of trees");
    for (const auto& tree : parts.trees) {
      require_valid(tree && tree->shape() == shape,
                    "a tree does not match the features or classes");
    }
    require_valid(parts.tree_weights.empty() || parts.tree_weights.size() == parts.trees.size(),
                  "the tree weights do not match the trees");
    for (const double weight : parts.tree_weights) {
      require_valid(weight >= 1e-100 && weight <= 1e100, "a tree's weight is out of range");
    }
    const Softness& soft = parts.softness;
    require_valid(soft.levels.size() <= 1 || soft.levels.size() == shape.n_features,
                  "the noise levels do not match the features");
    for (const double level : soft.levels) {
      require_valid(level >= 0 && std::isfinite(level), "a noise level is out of range");
    }
    require_valid(soft.cutoff >= 0 && soft.cutoff <= 0.5, "the soft cutoff is out of range");
    require_valid(soft.exponent >= 1e-3 && soft.exponent <= 1e3, "the calibration is out of range");
    require_valid(
        soft.class_factors.empty() || soft.class_factors.size() == parts.schema->classes.size(),
        "the class factors do not match the classes");
    for (const double factor : soft.class_factors)
      require_valid(factor >= 1e-100 && factor <= 1, "a class factor is out of range");
    require_valid(
        shape.task == Task::classification ||
            (parts.voting == Voting::soft && soft.exponent == 1 && parts.tree_weights.empty()),
        "a regression model cannot vote or be calibrated");
    if (!parts.series) return;
    require_valid(shape.task == Task::classification || parts.series->kind == SeriesKind::pool,
                  "only a pattern forest is a regression model of series");
    if (parts.series->kind != SeriesKind::patterns) return;
    require_valid(parts.trees.size() == 1 && parts.trees[0]->all_numeric() && !soft.is_soft(),
                  "a pattern tree must be one crisp tree");
  }

  std::shared_ptr<const State> state_;
};

}  // namespace stillwood
