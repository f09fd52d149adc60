// A node's rows summed by category, and the order in which to cut those groups.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "stillwood/core/batches.hpp"
#include "stillwood/core/math.hpp"
#include "stillwood/split/columns.hpp"
#include "stillwood/split/node.hpp"
#include "stillwood/split/score.hpp"

namespace stillwood::detail {

class CategoryTally {
 public:
  static constexpr std::uint32_t missing = UINT32_MAX;
  static constexpr std::uint32_t pool = UINT32_MAX - 1;

  struct Group : Side {
    std::uint32_t code = 0;  ///< Or `missing`, or the `pool` of rare categories.
    double squared_weights = 0;
    double key = 0;
  };

  /// Leaves the groups in order of code.
  void count(const OpenNode& node, const Columns& columns, std::size_t feature, bool pool_rare) {
    const std::uint32_t n_codes = columns.profiles[feature].n_codes;
    std::uint32_t* const codes = room(codes_, node.size);
    std::uint32_t* const group_of = room(group_of_, n_codes + std::size_t{1});
    list_present(node, columns.table, feature, n_codes);
    order_.clear();
    pooled_.clear();
    std::uint32_t pool_index = 0;
    for (const std::uint32_t code : present_) {
      if (code == n_codes || !pool_rare || columns.unpooled[feature][code]) {
        group_of[code] = add_group(node, code == n_codes ? missing : code);
        continue;
      }
      if (pooled_.empty()) pool_index = add_group(node, pool);
      pooled_.push_back(code);
      group_of[code] = pool_index;
    }
    if (size() > 1) {
      in_batches<8>(
          node.size, [&](std::size_t i) { return &groups_[group_of[codes[i]]]; },
          [&](std::size_t i, Group* group) {
            group->add(node, i);
            if (pool_rare) group->squared_weights += square(node.terms[i].weight);
          });
    }
    for (const std::uint32_t code : present_) group_of[code] = 0;
  }

  std::size_t size() const { return order_.size(); }
  const Group& operator[](std::size_t i) const { return groups_[order_[i]]; }
  const std::vector<std::uint32_t>& pooled() const { return pooled_; }
  void shuffle(Random& random) { random.shuffle_front(order_, size()); }

  /// How much of the node's sum of squares lies between the groups, and how much would by chance.
  struct Evidence {
    double between;
    double by_chance;
    double total;
  };

  Evidence evidence(const OpenNode& node) const {
    Evidence found{0, 0, node.target().sum_of_squares(node)};
    double squared_weights = 0;
    for (std::size_t g = 0; g < size(); ++g) {
      const Group& group = groups_[g];
      for (std::size_t s = 0; s < node.n_sums; ++s) {
        found.between += group.weight * square(deviation(node, group, s));
      }
      found.by_chance += group.squared_weights / group.weight;
      squared_weights += group.squared_weights;
    }
    const double of_mean = squared_weights / node.weight;
    found.by_chance = (found.by_chance - of_mean) / (node.weight - of_mean) * found.total;
    return found;
  }

  /// Sorts the groups by their mean targets, each shrunk to the node's as if by `prior_weight` of
  /// average rows. With two classes or one response, the best subset is a prefix of this order
  /// (Fisher, 1958; Breiman et al., 1984). With more, the means are first projected on their
  /// principal axis (Coppersmith, Hong and Hosking, 1999).
  void sort_by_mean(const OpenNode& node, double prior_weight) {
    axis_.assign(node.n_sums, 0.0);
    axis_.back() = 1;
    if (node.layout == Layout::classes || node.layout == Layout::responses) find_axis(node);
    for (std::size_t g = 0; g < size(); ++g) {
      Group& group = groups_[g];
      group.key = projection(node, group) * (group.weight / (group.weight + prior_weight));
    }
    std::sort(order_.begin(), order_.end(), [&](std::uint32_t a, std::uint32_t b) {
      return groups_[a].key < groups_[b].key || (groups_[a].key == groups_[b].key && a < b);
    });
  }

 private:
  /// Reads each row's code, which is n_codes for a gap, and lists those that occur in order.
  void list_present(const OpenNode& node, const Table& table, std::size_t feature,
                    std::uint32_t n_codes) {
    std::uint32_t* const codes = codes_.data();
    std::uint64_t seen = 0;
    table.visit([&](const auto* data) {
      const auto* const column = data + table.offset(0, feature);
      const std::ptrdiff_t stride = table.row_stride();
      for (std::size_t i = 0, size = node.size; i < size; ++i) {
        const auto code =
            static_cast<std::int32_t>(std::max(-1.0, double{column[node.rows[i].index * stride]}));
        codes[i] = std::min(static_cast<std::uint32_t>(code), n_codes);
        seen |= std::uint64_t{1} << (codes[i] & 63);
      }
    });
    present_.clear();
    if (n_codes < 64) {
      for (; seen != 0; seen &= seen - 1)
        present_.push_back(static_cast<std::uint32_t>(__builtin_ctzll(seen)));
      return;
    }
    for (std::size_t i = 0; i < node.size; ++i) {
      if (std::exchange(group_of_[codes[i]], 1) == 0) present_.push_back(codes[i]);
    }
    std::sort(present_.begin(), present_.end());
  }

  std::uint32_t add_group(const OpenNode& node, std::uint32_t code) {
    const auto index = static_cast<std::uint32_t>(size());
    if (groups_.size() == index) groups_.emplace_back();
    groups_[index].clear(node);
    groups_[index].code = code;
    groups_[index].squared_weights = 0;
    order_.push_back(index);
    return index;
  }

  static double deviation(const OpenNode& node, const Group& group, std::size_t s) {
    return group.sums[s] / group.weight - node.totals[s] / node.weight;
  }

  double projection(const OpenNode& node, const Group& group) const {
    double sum = 0;
    for (std::size_t s = 0; s < node.n_sums; ++s) sum += axis_[s] * deviation(node, group, s);
    return sum;
  }

  /// Power iteration, from the group that strays the most.
  void find_axis(const OpenNode& node) {
    double most = -1;
    for (std::size_t g = 0; g < size(); ++g) {
      double stray = 0;
      for (std::size_t s = 0; s < node.n_sums; ++s) stray += square(deviation(node, groups_[g], s));
      if (stray * groups_[g].weight <= most) continue;
      most = stray * groups_[g].weight;
      for (std::size_t s = 0; s < node.n_sums; ++s) axis_[s] = deviation(node, groups_[g], s);
    }
    for (int step = 0; step < 6; ++step) {
      next_axis_.assign(node.n_sums, 0.0);
      for (std::size_t g = 0; g < size(); ++g) {
        const double pull = groups_[g].weight * projection(node, groups_[g]);
        for (std::size_t s = 0; s < node.n_sums; ++s) {
          next_axis_[s] += pull * deviation(node, groups_[g], s);
        }
      }
      const double norm = std::sqrt(
          std::inner_product(next_axis_.begin(), next_axis_.end(), next_axis_.begin(), 0.0));
      if (!(norm > 0)) return;
      for (std::size_t s = 0; s < node.n_sums; ++s) axis_[s] = next_axis_[s] / norm;
    }
  }

  std::vector<Group> groups_;
  std::vector<std::uint32_t> order_;
  std::vector<std::uint32_t> codes_;
  std::vector<std::uint32_t> group_of_;  // By code; all 0 between calls.
  std::vector<std::uint32_t> present_;
  std::vector<std::uint32_t> pooled_;
  std::vector<double> axis_;
  std::vector<double> next_axis_;
};

}  // namespace stillwood::detail
