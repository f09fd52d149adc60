// Rows of one class and count have the same term, so a node of counted classes has few distinct
// ones. A scan can read those in place of the rows' own, which it would meet out of order, and
// their index leaves room in a word for any key.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "stillwood/core/math.hpp"
#include "stillwood/simd/lanes.hpp"

namespace stillwood::detail {

class DistinctTerms {
 public:
  static constexpr std::size_t least_rows = 1024;

  /// Returns false if they are not few.
  bool list(const NodeView& node) {
    if (!node.counted || node.n_runs == 1) return false;
    unsigned counts = 0;
    for (std::size_t i = 0; i < node.size; ++i) counts |= node.rows[i].count;
    count_bits_ = bit_width(counts);
    const std::size_t size = node.n_sums << count_bits_;
    if (size > node.size / 4) return false;
    terms_.resize(size);
    slots_.resize(size);
    for (std::size_t t = 0; t < size; ++t) {
      const std::size_t slot = t >> count_bits_;
      const auto weight = static_cast<double>(t - (slot << count_bits_));
      terms_[t] = {weight, slot + 1 == node.n_sums ? weight : 0};
      slots_[t] = static_cast<std::uint16_t>(slot);
    }
    return true;
  }

  int bits() const { return bit_width(terms_.size() - 1); }

  std::uint32_t index_of(const NodeView& node, std::size_t position) const {
    const std::uint32_t slot =
        node.n_sums == 2 ? position >= node.run_ends[0] : node.slots[position];
    return slot << count_bits_ | node.rows[position].count;
  }

  /// The node, with indices for positions.
  NodeView view(NodeView node) const {
    node.terms = terms_.data();
    node.slots = slots_.data();
    return node;
  }

 private:
  std::vector<Term> terms_;
  std::vector<std::uint16_t> slots_;
  int count_bits_ = 0;
};

}  // namespace stillwood::detail
