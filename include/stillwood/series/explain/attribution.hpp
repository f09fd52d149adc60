// Each feature's share of one prediction of a pattern forest.
//
// A feature's share of the ridge is its term. That of a tree is the change in the node's value at
// each test on it along the path, as Saabas proposed. The output rule is not linear, so the shares
// pass through it by its secants, which keeps their sum exact.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "stillwood/core/monitor.hpp"
#include "stillwood/predict/output.hpp"
#include "stillwood/predict/route.hpp"

namespace stillwood::detail {

/// Some values, as a base plus a share for each feature.
struct Attribution {
  Attribution(std::size_t n_features, std::size_t width)
      : base(width), output(width), shares(n_features * width) {}

  std::size_t width() const { return base.size(); }

  void add(const Attribution& other, double weight) {
    for (const auto list : {&Attribution::base, &Attribution::output, &Attribution::shares}) {
      for (std::size_t i = 0; i < (this->*list).size(); ++i)
        (this->*list)[i] += weight * (other.*list)[i];
    }
  }

  /// Replaces each value by a function of it, whose derivative is `slope`.
  template <class Function, class Slope>
  void pass_through(Function function, Slope slope) {
    for (std::size_t k = 0; k < width(); ++k) {
      const double from = function(k, base[k]);
      const double to = function(k, output[k]);
      // Between close values the secant is mostly rounding, and the tangent is as good.
      const bool close = std::abs(to - from) <= 1e-6 * std::abs(from);
      const double factor =
          close ? slope(k, (base[k] + output[k]) / 2) : (to - from) / (output[k] - base[k]);
      for (std::size_t i = k; i < shares.size(); i += width()) shares[i] *= factor;
      base[k] = from;
      output[k] = to;
    }
  }

  /// Takes from each feature's shares their mean under some weights, which sum to 1.
  void centre(const std::vector<double>& weights) {
    for (std::size_t first = 0; first < shares.size(); first += width()) {
      double mean = 0;
      for (std::size_t k = 0; k < width(); ++k) mean += weights[k] * shares[first + k];
      for (std::size_t k = 0; k < width(); ++k) shares[first + k] -= mean;
    }
  }

  std::vector<double> base;
  std::vector<double> output;
  std::vector<double> shares;  // By feature, and then by value.
};

/// The mean of a member's trees.
inline Attribution attribute_trees(const Model& model, const ReadyTrees& member,
                                   Span<const double> row, Monitor& monitor) {
  require(!member.is_soft() && !member.votes() && !model.is_oblique(),
          "explain_series needs a mean of crisp trees with tests on single features");
  const std::size_t width = model.width();
  Attribution means(row.size(), width);
  for (std::size_t t = 0; t < member.n_trees(); ++t, monitor.poll()) {
    const Nodes nodes(member.tree(t), Impurity::gini);
    const double weight = member.tree_weight(t) / member.total_tree_weight();
    std::size_t node = 0;
    route(
        member.tree(t), {}, [&](std::size_t f) { return row[f]; },
        [&](const Test& test, bool right) {
          const Span<const double> before = nodes.value(node);
          node = right ? nodes.right(node) : nodes.left(node);
          for (std::size_t k = 0; k < width; ++k)
            means.shares[test.source * width + k] += weight * (nodes.value(node)[k] - before[k]);
        });
    for (std::size_t k = 0; k < width; ++k) {
      means.base[k] += weight * nodes.value(0)[k];
      means.output[k] += weight * nodes.value(node)[k];
    }
  }
  return means;
}

/// A member's scores: for classes, the logarithms of its probabilities.
inline Attribution attribute_scores(const Model& model, const ReadyTrees& member,
                                    Span<const double> row, Monitor& monitor) {
  Attribution scores = attribute_trees(model, member, row, monitor);
  if (model.task() == Task::regression) return scores;
  const std::vector<double>& floors = model.output().calibration.floors;
  const auto floored = [&](std::size_t k, double p) {
    return p + (floors.empty() ? 0 : floors[k]);
  };
  scores.pass_through([&](std::size_t k, double p) { return bounded_log(floored(k, p)); },
                      [&](std::size_t k, double p) { return 1 / std::max(floored(k, p), 1e-100); });
  return scores;
}

inline Attribution attribute_scores(const Model& model, const ReadyLinear& member,
                                    Span<const double> row, Monitor&) {
  const LinearTerms& terms = member.terms();
  Attribution scores(row.size(), model.width());
  for (std::size_t s = 0; s < member.width(); ++s) {
    const std::size_t k = scores.width() - member.width() + s;
    scores.output[k] = scores.base[k] = terms.base[s];
    for (std::size_t f = 0; f < row.size(); ++f)
      scores.output[k] += scores.shares[f * scores.width() + k] =
          terms.term(f, s, terms.input(model.schema().features[f], row[f]));
  }
  return scores;
}

/// From logarithms of probabilities, up to a common term, to probabilities. The changes of the
/// normalised logarithms have the mean 0 when each weighs as the secant of its exponential.
inline void normalise_scores(Attribution& scores) {
  for (std::vector<double>* values : {&scores.base, &scores.output}) {
    std::vector<double> probabilities = *values;
    softmax(probabilities);
    const std::size_t top = argmax(*values);
    const double offset = (*values)[top] - log(probabilities[top]);
    for (double& value : *values) value -= offset;
  }
  const auto exponential = [](std::size_t, double score) { return exp(score); };
  Attribution secants = scores;
  secants.shares.assign(scores.width(), 1.0);
  secants.pass_through(exponential, exponential);
  rescale_to_one(secants.shares);
  scores.centre(secants.shares);
  scores.pass_through(exponential, exponential);
}

/// The class factors of probabilities that may be 0.
inline void weigh_means(const OutputRule& rule, Attribution& means) {
  const std::vector<double>& factors = rule.class_factors;
  double total = 0;
  for (std::size_t k = 0; k < factors.size(); ++k) total += factors[k] * means.output[k];
  apply_class_factors(rule, means.base);
  apply_class_factors(rule, means.output);
  for (std::size_t first = 0; first < means.shares.size(); first += means.width()) {
    double* const shares = &means.shares[first];
    double sum = 0;
    for (std::size_t k = 0; k < factors.size(); ++k) sum += shares[k] *= factors[k] / total;
    for (std::size_t k = 0; k < factors.size(); ++k) shares[k] -= means.base[k] * sum;
  }
}

inline Attribution attribute_prediction(const Model& model, Span<const double> row,
                                        Monitor& monitor) {
  const OutputRule& rule = model.output();
  const Calibration& calibration = rule.calibration;
  if (model.is_average() && calibration.is_neutral()) {
    Attribution means = attribute_trees(model, model.forest(), row, monitor);
    weigh_means(rule, means);
    return means;
  }
  Attribution found(row.size(), model.width());
  for (const ReadyMember& member : model.members())
    member.visit([&](const auto& any) {
      found.add(attribute_scores(model, any, row, monitor), any.weight());
    });
  for (double& share : found.shares) share *= calibration.slope;
  for (std::vector<double>* values : {&found.base, &found.output}) {
    calibrate_scores(calibration, *values);
    for (std::size_t k = 0; k < rule.class_factors.size(); ++k)
      (*values)[k] += log(rule.class_factors[k]);
  }
  if (model.task() == Task::classification) normalise_scores(found);
  if (rule.clips()) {
    found.pass_through(
        [&](std::size_t, double score) { return rule.clip(score); },
        [&](std::size_t, double score) { return rule.clip(score) == score ? 1 : 0; });
  }
  return found;
}

}  // namespace stillwood::detail
