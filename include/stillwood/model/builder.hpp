// A model from trees that were grown elsewhere. See docs/converting.md.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/model/model.hpp"
#include "stillwood/model/tree_builder.hpp"

namespace stillwood {

/// One tree, with an item for each node in every array. The root is node 0.
struct TreeArrays {
  Span<const std::int32_t> left;  ///< A test's children. A leaf's `left` is negative.
  Span<const std::int32_t> right;
  Span<const std::int32_t> features;
  Span<const double> thresholds;  ///< A value goes left if it is at most this.
  Span<const std::uint8_t> missing_left;
  /// A leaf's one value in a sum. In an average, its probabilities or outputs, node after node.
  Span<const double> values;
  Span<const double> weights{};  ///< Optional: of a leaf's training rows, for explanations.
  /// For tests of categorical features, and else optional. The codes of node i lie from start i up
  /// to start i + 1, so there is one start more. They go to the side that missing values do not.
  Span<const std::int64_t> category_starts{};
  Span<const std::uint32_t> categories{};
};

/// Collects trees, checks them, and makes a model of their sum or their average.
class ModelBuilder {
 public:
  explicit ModelBuilder(Schema schema)
      : schema_(std::make_shared<const Schema>(std::move(schema))) {
    detail::validate(*schema_);
    detail::require(schema_->output_classes.empty(), "a built model has one label per row");
    by_score_.resize(schema_->shape().n_scores());
  }

  std::size_t n_scores() const { return by_score_.size(); }

  /// Adds a tree to the sum of one score: of an output, of a class, or of the second of two classes
  /// against the first.
  void add_to_sum(const TreeArrays& tree, std::size_t score = 0) {
    detail::require(score < by_score_.size(), "score ", score, " is out of range: there are ",
                    by_score_.size());
    by_score_[score].push_back(build(tree, detail::summed_shape(schema_->shape(), 0)));
  }

  void add_to_average(const TreeArrays& tree) {
    averaged_.push_back(build(tree, schema_->shape()));
  }

  /// Boosted trees, whose scores start from `base`. Classes take Link::log.
  Model sum(const std::vector<double>& base, Link link) const {
    detail::require(averaged_.empty(), "a sum cannot have trees that were added to an average");
    detail::require(base.size() == by_score_.size(), "base has ", base.size(), " values for ",
                    by_score_.size(), " scores");
    ModelParts parts{schema_, {}, {link}, {}, nullptr};
    std::size_t n_rounds = 0;
    for (const Trees& trees : by_score_) n_rounds = std::max(n_rounds, trees.size());
    const std::size_t width = by_score_.size() / schema_->n_outputs;
    for (std::size_t first = 0; first < base.size(); first += width) {
      SummedTrees sum{{}, {&base[first], &base[first] + width}};
      for (std::size_t t = 0; t < n_rounds * width; ++t) {
        const Trees& own = by_score_[first + t % width];
        sum.trees.push_back(t / width < own.size() ? own[t / width] : empty_tree());
      }
      Member& member = parts.members.emplace_back(std::move(sum));
      if (schema_->n_outputs > 1) member.outcome = first;
    }
    parts.provenance.tuned["n_estimators"] = detail::concat(n_rounds);
    return finish(std::move(parts), "boosted_trees", n_rounds);
  }

  /// A forest.
  Model average() const {
    for (const Trees& trees : by_score_)
      detail::require(trees.empty(), "an average cannot have trees that were added to a sum");
    return finish({schema_, {AveragedTrees{averaged_}}, {}, {}, nullptr}, "random_forest",
                  averaged_.size());
  }

 private:
  static Model finish(ModelParts parts, const char* learner, std::size_t n_estimators) {
    parts.provenance.learner = learner;
    parts.provenance.options["n_estimators"] = detail::concat(n_estimators);
    return Model(std::move(parts));
  }

  std::shared_ptr<const Tree> empty_tree() const {
    detail::TreeBuilder builder(detail::summed_shape(schema_->shape(), 0));
    const double zero = 0;
    builder.add_leaf({1, 1}, &zero, 0);
    return std::make_shared<const Tree>(builder.finish());
  }

  static void check_sizes(const TreeArrays& tree, std::size_t width) {
    const std::size_t n = tree.left.size();
    detail::require(n > 0 && tree.right.size() == n && tree.features.size() == n &&
                        tree.thresholds.size() == n && tree.missing_left.size() == n &&
                        (tree.weights.empty() || tree.weights.size() == n),
                    "a tree's arrays must each have one item for each node");
    detail::require(tree.values.size() == n * width, "a tree has ", tree.values.size(),
                    " values for ", n, " nodes, which need ", width, " each");
    const Span<const std::int64_t> starts = tree.category_starts;
    detail::require(
        starts.empty() || (starts.size() == n + 1 && starts[0] >= 0 &&
                           std::is_sorted(starts.begin(), starts.end()) &&
                           static_cast<std::size_t>(starts[n]) <= tree.categories.size()),
        "category_starts must rise, with one for each node and one more");
  }

  detail::Rule rule_at(const TreeArrays& tree, std::size_t node) const {
    detail::Rule rule;
    rule.feature = static_cast<std::uint32_t>(tree.features[node]);
    detail::require(rule.feature < schema_->features.size(), "node ", node, " tests feature ",
                    tree.features[node], ", but there are ", schema_->features.size());
    rule.missing_left = tree.missing_left[node] != 0;
    if (!schema_->features[rule.feature].categorical) {
      rule.threshold = std::clamp(tree.thresholds[node], -detail::largest, detail::largest);
      return rule;
    }
    detail::require(!tree.category_starts.empty(), "a test of categories needs category_starts");
    rule.kind = TestKind::categorical;
    std::vector<std::uint32_t>& codes = rule.categories;
    codes.assign(tree.categories.data() + tree.category_starts[node],
                 tree.categories.data() + tree.category_starts[node + 1]);
    std::sort(codes.begin(), codes.end());
    codes.erase(std::unique(codes.begin(), codes.end()), codes.end());
    return rule;
  }

  std::shared_ptr<const Tree> build(const TreeArrays& tree, const Shape& shape) const {
    check_sizes(tree, shape.width);
    detail::TreeBuilder builder(shape);
    std::vector<bool> reached(tree.left.size());
    for (std::vector<std::int32_t> stack{0}; !stack.empty();) {
      const auto node = static_cast<std::size_t>(stack.back());
      detail::require(node < reached.size() && !reached[node], "a tree's child ", stack.back(),
                      " is out of range, or is reached twice");
      stack.pop_back();
      reached[node] = true;
      if (tree.left[node] < 0) {
        const double weight = tree.weights.empty() ? 1 : tree.weights[node];
        detail::require(weight >= 0, "node ", node, " has the weight ", weight);
        const double rows = std::clamp<double>(weight, 1, limits::rows);
        builder.add_leaf({std::max(weight, 1e-100), static_cast<std::size_t>(std::llround(rows))},
                         &tree.values[node * shape.width], 0);
        continue;
      }
      const detail::Rule rule = rule_at(tree, node);
      if (rule.kind == TestKind::categorical && rule.categories.empty()) {  // All go one way.
        stack.push_back((*rule.missing_left ? tree.left : tree.right)[node]);
        continue;
      }
      builder.add_test(rule);
      stack.insert(stack.end(), {tree.right[node], tree.left[node]});
    }
    return std::make_shared<const Tree>(builder.finish());
  }

  std::shared_ptr<const Schema> schema_;
  std::vector<Trees> by_score_;
  Trees averaged_;
};

}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
