// The standard deviation of a test's score from sample to sample, by the delta method: the
// variance of the score's influence function over the rows, divided by their number.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "stillwood/core/math.hpp"
#include "stillwood/split/node.hpp"
#include "stillwood/split/score.hpp"

namespace stillwood::detail {

/// The weighted mean and variance of a series of values.
class Moments {
 public:
  void add(double weight, double value) {
    weight_ += weight;
    const double step = value - mean_;
    mean_ += weight / weight_ * step;
    squares_ += weight * step * (value - mean_);
  }
  double mean() const { return mean_; }
  double variance() const { return weight_ > 0 ? std::max(0.0, squares_ / weight_) : 0; }

 private:
  double weight_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

/// The influence of a row of class `slot` on the score, up to a constant. `side` holds the sums of
/// the row's own side.
class ClassInfluence {
 public:
  ClassInfluence(const OpenNode& node, Scorer& scorer, const Side& side)
      : node_(node),
        side_(side),
        criterion_(scorer.criterion()),
        score_(scorer(side.sums.data(), side.weight) / scorer.unit()),
        share_(side.weight / node.weight),
        test_entropy_(-x_log2_x(share_) - x_log2_x(1 - share_)),
        class_entropy_(scorer.class_entropy() / node.weight) {
    for (std::size_t s = 0; s < node.n_sums; ++s) {
      purity_lost_ += square(node.totals[s] / node.weight) - square(side.sums[s] / side.weight);
      if (node.totals[s] > node.totals[majority_]) majority_ = s;
      if (side.sums[s] > side.sums[side_majority_]) side_majority_ = s;
    }
  }

  double operator()(std::size_t slot) const {
    const double prior = node_.totals[slot] / node_.weight;
    const double posterior = side_.sums[slot] / side_.weight;
    const double information = log2(posterior / prior);
    switch (criterion_) {
      case Criterion::entropy:
        return information;
      case Criterion::gain_ratio:
        return (information + score_ * log2(share_)) / test_entropy_;
      case Criterion::normalized_entropy:
        return (2 * information + score_ * log2(share_ * prior)) / (test_entropy_ + class_entropy_);
      case Criterion::misclassification:
        return (slot == side_majority_ ? 1 : 0) - (slot == majority_ ? 1 : 0);
      default:
        return 2 * (posterior - prior) + purity_lost_;
    }
  }

 private:
  const OpenNode& node_;
  const Side& side_;
  Criterion criterion_;
  double score_;
  double share_;
  double test_entropy_;
  double class_entropy_;
  double purity_lost_ = 0;
  std::size_t majority_ = 0;
  std::size_t side_majority_ = 0;
};

/// The deviation, in the scorer's units, of the test that sends left the rows at positions
/// `position(0)` .. `position(n_left - 1)`. The other positions follow those.
template <class Position>
double score_deviation(const OpenNode& node, Scorer& scorer, std::size_t n_left,
                       Position position) {
  Side sides[2];
  for (Side& side : sides) side.clear(node);
  for (std::size_t i = 0; i < n_left; ++i) sides[0].add(node, position(i));
  for (std::size_t s = 0; s < node.n_sums; ++s)
    sides[1].sums[s] = node.totals[s] - sides[0].sums[s];
  sides[1].weight = node.weight - sides[0].weight;
  const auto n = static_cast<double>(node.size);

  if (scorer.criterion() == Criterion::kolmogorov_smirnov) {
    const std::size_t slot = scorer.largest_gap(sides[0].sums.data(), sides[0].weight).slot;
    const auto binomial = [&](double left, double total) {
      return left / total * (1 - left / total) / (total / node.weight * n);
    };
    const double own = sides[0].sums[slot];
    return std::sqrt(binomial(own, node.totals[slot]) +
                     binomial(sides[0].weight - own, node.weight - node.totals[slot]));
  }
  Moments influence;
  if (node.has_classes()) {
    for (const Side& side : sides) {
      const ClassInfluence of(node, scorer, side);
      for (std::size_t s = 0; s < node.n_sums; ++s) {
        if (side.sums[s] > 0) influence.add(side.sums[s], of(s));
      }
    }
  }
  for (std::size_t i = 0; !node.has_classes() && i < node.size; ++i) {
    const Side& side = sides[i < n_left ? 0 : 1];
    double saved = 0;
    for (std::size_t s = 0; s < node.n_sums; ++s) {
      const double y = node.target(position(i), s);
      saved += square(y - node.totals[s] / node.weight) - square(y - side.sums[s] / side.weight);
    }
    influence.add(node.terms[position(i)].weight, saved);
  }
  return std::sqrt(influence.variance() / n) * scorer.unit();
}

}  // namespace stillwood::detail
