// A training table, and what splitters need to know of each column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "stillwood/core/random.hpp"
#include "stillwood/core/table.hpp"

namespace stillwood::detail {

/// Facts about a column, over the rows that have weight.
struct ColumnProfile {
  bool constant = false;
  bool has_gaps = false;
  bool categorical = false;
  std::uint32_t n_codes = 0;       ///< One more than the highest category code.
  std::uint32_t n_categories = 0;  ///< The codes that occur.
};

struct Columns {
  Table table;
  std::vector<ColumnProfile> profiles;
  /// For a categorical column, by code: false for a category of one row, if most rows are such.
  std::vector<std::vector<bool>> unpooled;
};

/// Draws features without replacement. The draws depend only on the generator, not on those made
/// for other nodes.
class FeatureDraws {
 public:
  explicit FeatureDraws(std::size_t n_features) : order_(n_features), swapped_(n_features) {
    std::iota(order_.begin(), order_.end(), 0U);
  }

  std::size_t n_drawn() const { return n_drawn_; }
  bool exhausted() const { return n_drawn_ == order_.size(); }

  void restart() {
    // Only these places were overwritten.
    for (std::size_t i = 0; i < n_drawn_; ++i) order_[swapped_[i]] = swapped_[i];
    n_drawn_ = 0;
  }

  std::size_t next(Random& random) {
    const std::size_t place = n_drawn_ + random.below(order_.size() - n_drawn_);
    swapped_[n_drawn_] = static_cast<std::uint32_t>(place);
    return std::exchange(order_[place], order_[n_drawn_++]);
  }

 private:
  std::vector<std::uint32_t> order_;
  std::vector<std::uint32_t> swapped_;
  std::size_t n_drawn_ = 0;
};

}  // namespace stillwood::detail
