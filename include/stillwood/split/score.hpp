// The scores of a test (Geurts, 2002, section 5.2.3), from the sums of its left side. Higher is
// better, and none is negative.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "stillwood/core/math.hpp"
#include "stillwood/model/nodes.hpp"
#include "stillwood/split/node.hpp"

namespace stillwood {

enum class Criterion : std::uint8_t {
  gini,
  entropy,
  normalized_entropy,
  gain_ratio,
  kolmogorov_smirnov,
  misclassification,
  squared_error
};

namespace detail {

/// Whether the vector kernels compute this score.
inline bool is_quadratic(Criterion criterion) {
  return criterion == Criterion::gini || criterion == Criterion::squared_error;
}

inline Impurity impurity_of(Criterion criterion) {
  if (criterion == Criterion::misclassification) return Impurity::misclassification;
  return is_quadratic(criterion) || criterion == Criterion::kolmogorov_smirnov ? Impurity::gini
                                                                               : Impurity::entropy;
}

class Scorer {
 public:
  explicit Scorer(Criterion criterion) : criterion_(criterion) {}

  Criterion criterion() const { return criterion_; }

  /// Must come before scoring in a node.
  void bind(const OpenNode& node) {
    node_ = &node;
    if (impurity_of(criterion_) != Impurity::entropy) return;
    tabulated_ = node.counted() && node.weight < table_limit;
    while (tabulated_ && static_cast<double>(table_.size()) <= node.weight) {
      table_.push_back(x_log2_x(static_cast<double>(table_.size())));
    }
    if (!tabulated_) remembered_.assign(node.n_sums, {-1, 0});
    whole_ = f(node.weight);
    class_entropy_ = whole_;
    for (std::size_t s = 0; s < node.n_sums; ++s) class_entropy_ -= f(node.totals[s]);
    class_entropy_ = std::max(class_entropy_, 0.0);
  }

  /// The score times unit(). Both sides must have weight.
  double operator()(const double* left, double left_weight) {
    switch (criterion_) {
      case Criterion::gini:
      case Criterion::squared_error:
        return quadratic_gain(*node_, left, left_weight);
      case Criterion::kolmogorov_smirnov:
        return largest_gap(left, left_weight).distance;
      case Criterion::misclassification:
        return errors_saved(left);
      default:
        return entropy_score(left, left_weight);
    }
  }

  /// What operator() must be divided by to give the score as it is defined. (Squared error is
  /// then in the node's scaled targets, summed over the outputs.)
  double unit() const {
    if (is_quadratic(criterion_)) {
      return square(node_->weight) / (node_->targets == Targets::two_classes ? 2 : 1);
    }
    const bool total =
        criterion_ == Criterion::entropy || criterion_ == Criterion::misclassification;
    return total ? node_->weight : 1;
  }

  /// The node's weight times its entropy in bits. Only for the entropy scores.
  double class_entropy() const { return class_entropy_; }

  /// A class, and the distance between its distribution function and that of all others.
  struct Gap {
    double distance;
    std::size_t slot;
  };

  Gap largest_gap(const double* left, double left_weight) const {
    const OpenNode& node = *node_;
    Gap gap{0, 0};
    for (std::size_t s = 0; s < node.n_sums; ++s) {
      const double total = node.totals[s];
      const double excess = left[s] * (node.weight - left_weight) - (total - left[s]) * left_weight;
      const double distance = std::abs(excess) / (total * (node.weight - total));
      if (distance > gap.distance) gap = {distance, s};
    }
    return gap;
  }

 private:
  static constexpr double table_limit = 1 << 18;

  double f(double x) const {
    return tabulated_ ? table_[static_cast<std::uint32_t>(x)] : x_log2_x(x);
  }

  double entropy_score(const double* left, double left_weight) {
    const OpenNode& node = *node_;
    double joint = 0;
    for (std::size_t s = 0; s < node.n_sums; ++s) {
      if (tabulated_) {
        joint += f(left[s]) + f(node.totals[s] - left[s]);
        continue;
      }
      // From one threshold to the next, most classes stay as they were.
      Remembered& last = remembered_[s];
      if (last.left != left[s]) last = {left[s], f(left[s]) + f(node.totals[s] - left[s])};
      joint += last.term;
    }
    const double sides = f(left_weight) + f(node.weight - left_weight);
    const double test_entropy = whole_ - sides;
    const double information = std::min(class_entropy_ - (sides - joint), test_entropy);
    if (!(information > 0)) return 0;
    if (criterion_ == Criterion::entropy) return information;
    if (criterion_ == Criterion::gain_ratio) return information / test_entropy;
    return 2 * information / (test_entropy + class_entropy_);
  }

  double errors_saved(const double* left) const {
    double most = 0;
    double most_left = 0;
    double most_right = 0;
    for (std::size_t s = 0; s < node_->n_sums; ++s) {
      most = std::max(most, node_->totals[s]);
      most_left = std::max(most_left, left[s]);
      most_right = std::max(most_right, node_->totals[s] - left[s]);
    }
    return most_left + most_right - most;
  }

  struct Remembered {
    double left;
    double term;
  };

  Criterion criterion_;
  const OpenNode* node_ = nullptr;
  bool tabulated_ = false;
  double whole_ = 0;
  double class_entropy_ = 0;
  std::vector<double> table_;  // n log2 n
  std::vector<Remembered> remembered_;
};

/// The sums and the weight of the rows on one side of a test.
struct Side {
  std::vector<double> sums;
  double weight = 0;
  std::size_t rows = 0;

  void clear(const OpenNode& node) {
    sums.assign(node.n_sums, 0.0);
    weight = 0;
    rows = 0;
  }

  void add(const OpenNode& node, std::size_t position) {
    node.add(position, sums.data());
    weight += node.terms[position].weight;
    ++rows;
  }

  void add(const Side& other) {
    for (std::size_t s = 0; s < sums.size(); ++s) sums[s] += other.sums[s];
    weight += other.weight;
    rows += other.rows;
  }

  /// The score with this side on the left, or no_score if the node's limits forbid it.
  double score(const OpenNode& node, Scorer& scorer) const {
    return sides_allowed(node, rows, weight) ? scorer(sums.data(), weight) : no_score;
  }
};

}  // namespace detail
}  // namespace stillwood
