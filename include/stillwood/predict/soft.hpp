// Soft traversal: the probability that a row, with Gaussian noise added, reaches each leaf
// (Geurts, 2002, section 8.2.2).
//
// A numeric test whose feature is known from the path to lie in (low, high] sends left the share
// (F(threshold) - F(low)) / (F(high) - F(low)) of what reaches it, with F the distribution function
// of the noisy value. That makes the result the exact expectation. Categorical tests and missing
// values stay crisp. Oblique tests are taken to be independent, which is an approximation.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "stillwood/core/distributions.hpp"
#include "stillwood/core/monitor.hpp"
#include "stillwood/model/model.hpp"
#include "stillwood/predict/block.hpp"

namespace stillwood::detail {

class SoftWalker {
 public:
  /// Some of a row's probability, at a node.
  struct Share {
    double mass;
    NodeRef node;
    std::uint32_t row;
  };

  /// Must come before a walk in a model's trees.
  void prepare(const Model& model) {
    deviations_.resize(model.n_features());
    for (std::size_t f = 0; f < deviations_.size(); ++f) {
      deviations_[f] =
          std::min(largest, model.softness().level_of(f) * model.schema().features[f].scale);
    }
    cutoff_ = std::max(model.softness().cutoff, 0x1p-53);
  }

  /// The leaves that rows first .. first + size - 1 reach. A row's come in an order that does not
  /// depend on the other rows. Valid until the next call.
  Span<const Share> leaves(const Model& model, std::size_t t, const Block& block, std::size_t first,
                           std::size_t size) {
    const Tree& tree = model.tree(t);
    const Interval* const intervals = model.soft_tree(t).intervals.data();
    std::vector<Share>& start = is_leaf(tree.root()) ? landed_ : level_;
    room(start, size);
    for (std::size_t i = 0; i < size; ++i) {
      start[i] = {1, tree.root(), static_cast<std::uint32_t>(first + i)};
    }
    if (is_leaf(tree.root())) return {landed_.data(), size};
    std::size_t n_landed = 0;
    for (std::size_t n_level = size; n_level > 0; level_.swap(next_)) {
      Share* const next = room(next_, 2 * n_level);
      if (landed_.size() < n_landed + 2 * n_level) landed_.resize(2 * (n_landed + n_level));
      std::size_t n_next = 0;
      for (std::size_t i = 0; i < n_level; ++i) {
        const Share share = level_[i];
        const std::size_t index = test_index(share.node);
        const Test& test = tree.tests()[index];
        const double p = share_left(model, tree, test, intervals[index], block.row(share.row));
        double left = share.mass * p;
        if (std::min(left, share.mass - left) < cutoff_) left = p >= 0.5 ? share.mass : 0;
        const double masses[] = {left, share.mass - left};
        for (int side = 0; side < 2; ++side) {
          const Share child{masses[side], test.child[side], share.row};
          next[n_next] = landed_[n_landed] = child;
          n_next += (child.mass > 0) & !is_leaf(child.node);
          n_landed += (child.mass > 0) & is_leaf(child.node);
        }
      }
      n_level = n_next;
    }
    return {landed_.data(), n_landed};
  }

  void add_tree(const Model& model, std::size_t t, const Block& block, double* sums,
                Monitor& monitor) {
    const Tree& tree = model.tree(t);
    // Few enough rows at a time that their shares stay in the cache.
    const double per_row = std::min(1 / cutoff_, static_cast<double>(tree.leaves().size()));
    const auto batch = static_cast<std::size_t>(1 + 4096 / per_row);
    const std::size_t width = model.width();
    for (std::size_t first = 0; first < block.size(); first += batch) {
      const auto shares = leaves(model, t, block, first, std::min(batch, block.size() - first));
      for (const Share& share : shares) {
        add_leaf(tree, leaf_index(share.node), model.parts().voting,
                 share.mass * model.tree_weight(t), sums + share.row * width);
      }
      monitor.poll_after(shares.size());
    }
  }

 private:
  double share_left(const Model& model, const Tree& tree, const Test& test,
                    const Interval& interval, const double* row) const {
    if (test.kind == TestKind::oblique) {
      const double value = combine(tree.terms_of(test), row + tree.shape().n_features);
      double variance = 0;
      for (const ObliqueTerm& term : tree.terms_of(test)) {
        variance += square(term.weight * model.softness().level_of(term.feature));
      }
      if (variance > 0) return cdf_((test.threshold - value) / std::sqrt(variance));
      return value <= test.threshold ? 1 : 0;
    }
    const std::size_t feature = tree.feature_of(test);
    const double value = row[feature];
    const double deviation = deviations_[feature];
    if (test.kind == TestKind::numeric && deviation > 0 && !std::isnan(value) &&
        test.threshold != largest) {
      const auto below = [&](double bound) { return cdf_((bound - value) / deviation); };
      const double low = below(interval.low);
      const double span = below(interval.high) - low;
      if (span > 0) return std::clamp((below(test.threshold) - low) / span, 0.0, 1.0);
    }
    return tree.sends_right(test, value) ? 0 : 1;
  }

  const NormalCdf& cdf_ = NormalCdf::instance();
  std::vector<double> deviations_;
  double cutoff_ = 0;
  std::vector<Share> level_;
  std::vector<Share> next_;
  std::vector<Share> landed_;
};

}  // namespace stillwood::detail
