// Soft traversal: the probability that a row, with Gaussian noise added, reaches each leaf
// (Geurts, 2002, section 8.2.2).
//
// A numeric test whose feature is known from the path to lie in (low, high] sends left the share
// (F(threshold) - F(low)) / (F(high) - F(low)) of what reaches it, with F the distribution function
// of the noisy value. That makes the result the exact expectation. Categorical tests and missing
// values stay crisp. Oblique tests are taken to be independent, which is an approximation.
//
// Shares of probability move down a level at a time, in lists that are rewritten without branches.
// Most are far from their threshold, and take a crisp step; only the rest evaluate F.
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

  void prepare(const Model&) {}

  /// The leaves that rows first .. first + size - 1 reach. A row's come in an order that does not
  /// depend on the other rows. Valid until the next call.
  Span<const Share> leaves(const Model& model, std::size_t t, const Block& block, std::size_t first,
                           std::size_t size) {
    const Tree& tree = model.tree(t);
    const SoftTree& soft = model.soft_tree(t);
    const std::size_t n_features = model.n_features();
    ends_[landed] = next_[landed].data();
    open_lists(size);
    for (std::size_t i = first; i < first + size; ++i) {
      *ends_[static_cast<int>(soft.root)]++ = {1, tree.root(), static_cast<std::uint32_t>(i)};
    }
    for (;;) {
      Span<const Share> level[2];
      for (const int stop : {0, 1}) {
        level[stop] = listed(stop);
        current_[stop].swap(next_[stop]);
      }
      const std::size_t n_shares = level[0].size() + level[1].size();
      if (n_shares == 0) return listed(landed);
      open_lists(2 * n_shares);
      Near* const near = room(near_, n_shares);
      Near* end = step_far(soft, level[0], near, [&](const SoftTest& test, std::size_t row) {
        return block.row(row)[test.source];
      });
      end = step_far(soft, level[1], end, [&](const SoftTest& test, std::size_t row) {
        return combine(tree.terms_at(test.source), block.row(row) + n_features);
      });
      for (const Near* item = near; item != end; ++item) step_near(tree, soft, *item);
    }
  }

  void add_tree(const Model& model, std::size_t t, const Block& block, double* sums,
                Monitor& monitor) {
    const Tree& tree = model.tree(t);
    // Few enough rows at a time that their shares stay in the cache.
    const double per_row =
        std::min(1 / model.soft_tree(t).cutoff, static_cast<double>(tree.leaves().size()));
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
  static constexpr int landed = static_cast<int>(Stop::leaf);

  struct Near {
    Share share;
    double value;
  };

  Span<const Share> listed(int stop) const {
    return {next_[stop].data(), static_cast<std::size_t>(ends_[stop] - next_[stop].data())};
  }

  /// Empties the lists of tests, and makes room for `size` more shares in every list.
  void open_lists(std::size_t size) {
    const std::size_t n_landed = listed(landed).size();
    if (next_[landed].size() < n_landed + size) next_[landed].resize(2 * (n_landed + size));
    ends_[landed] = next_[landed].data() + n_landed;
    for (const int stop : {0, 1}) ends_[stop] = room(next_[stop], size);
  }

  void send(const SoftTest& test, int side, double mass, std::uint32_t row, bool really) {
    Share*& end = ends_[static_cast<int>(test.stops[side])];
    end->mass = mass;
    end->node = test.child[side];
    end->row = row;
    end += really;
  }

  /// Moves the shares that are far from their threshold, and lists the others from `near` on.
  template <class ValueOf>
  Near* step_far(const SoftTree& soft, Span<const Share> shares, Near* near, ValueOf value_of) {
    const SoftTest* const tests = soft.tests.data();
    for (const Share& share : shares) {
      const SoftTest& test = tests[test_index(share.node)];
      const double value = value_of(test, share.row);
      const bool far = std::abs(value - test.threshold) > test.reach;
      send(test, value > test.threshold, share.mass, share.row, far);
      near->share = share;
      near->value = value;
      near += !far;
    }
    return near;
  }

  void step_near(const Tree& tree, const SoftTree& soft, const Near& near) {
    const std::size_t index = test_index(near.share.node);
    const double mass = near.share.mass;
    const double p = share_left(tree, soft, index, near.value);
    const double options[] = {mass * p, mass * p, 0, mass};
    const double left =
        options[2 * (std::min(mass * p, mass - mass * p) < soft.cutoff) + (p >= 0.5)];
    send(soft.tests[index], 0, left, near.share.row, left > 0);
    send(soft.tests[index], 1, mass - left, near.share.row, left < mass);
  }

  double share_left(const Tree& tree, const SoftTree& soft, std::size_t index, double value) const {
    const double deviation = soft.deviations[index];
    if (deviation > 0 && !std::isnan(value)) {
      const auto below = [&](double bound) { return cdf_((bound - value) / deviation); };
      const double p = below(soft.tests[index].threshold);
      const Interval& interval = soft.intervals[index];
      if (std::min(value - interval.low, interval.high - value) >= NormalCdf::reach * deviation)
        return p;
      const double low = below(interval.low);
      const double span = below(interval.high) - low;
      if (span > 0) return std::clamp((p - low) / span, 0.0, 1.0);
    }
    return tree.sends_right(tree.tests()[index], value) ? 0 : 1;
  }

  const NormalCdf& cdf_ = NormalCdf::instance();
  std::vector<Share> current_[2];
  std::vector<Share> next_[3];  // By Stop.
  Share* ends_[3] = {};
  std::vector<Near> near_;
};

}  // namespace stillwood::detail
