// A block of rows as whole numbers, in which every kind of test on a column is the same comparison:
//
//     (cell & mask) > key
//
// A number's cell holds bits that compare as the number does. A column with gaps has two cells, in
// which they are lowest and highest, and a test reads the one that sends them its way. A category
// sets the bit of its code, in a cell that several columns may share, and a test's mask is its set.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "stillwood/core/math.hpp"
#include "stillwood/core/scratch.hpp"
#include "stillwood/model/category_set.hpp"
#include "stillwood/predict/block.hpp"

namespace stillwood::detail {

class KeyedRows {
 public:
  static constexpr std::uint16_t zero_cell = 0;  ///< Always 0, which is above no key.

  /// With three cells at most for each, a cell's number fits 16 bits.
  static constexpr std::size_t most_features = 20000;

  /// Where a feature is in a row.
  struct Cells {
    std::uint16_t by_gap_side[2] = {};  ///< A number: with gaps sent right, and left.
    // A category whose code is below 64.
    std::uint16_t low_cell = zero_cell;
    std::uint16_t low_shift = 0;
    std::uint64_t low_codes = 0;  ///< Those that it has room for, as bits.
    /// Any category: its bit within a word, and in the next cell that word's index. Unless there is
    /// a code of 64 or more, this is `zero_cell`.
    std::uint16_t any_cell = zero_cell;
  };

  void load(const Block& block) {
    size_ = block.size();
    lay_out(block);
    std::uint64_t* to = room(keys_, size_ * stride_ + 1);
    for (std::size_t i = 0; i < size_; ++i, to += stride_) {
      const double* const row = block.row(i);
      to[zero_cell] = 0;
      for (std::size_t n = 0; n < numeric_.size(); ++n) to[1 + n] = ordered_bits(row[numeric_[n]]);
      for (const std::size_t f : with_gaps_) {
        const auto [highest, lowest] = cells_[f].by_gap_side;
        const std::uint64_t gap = 0 - std::uint64_t{std::isnan(row[f])};
        to[lowest] = to[highest] & ~gap;
        to[highest] |= gap;
      }
      std::uint64_t bits = 0;
      for (const std::size_t f : categorical_) {
        const Cells& cells = cells_[f];
        const std::uint64_t code = CategorySet::index_of(row[f]);
        bits = cells.low_shift == 0 ? 0 : bits;
        bits |= std::uint64_t{code < 64} << ((code + cells.low_shift) % 64);
        to[cells.low_cell] = bits;
        if (cells.any_cell == zero_cell) continue;
        to[cells.any_cell] = std::uint64_t{1} << (code % 64);
        to[cells.any_cell + 1] = code / 64;
      }
    }
  }

  std::size_t size() const { return size_; }
  std::size_t stride() const { return stride_; }
  const Cells* cells() const { return cells_.data(); }
  /// A row may be read one cell past its end.
  const std::uint64_t* row(std::size_t i) const { return keys_.data() + i * stride_; }

 private:
  void lay_out(const Block& block) {
    const std::size_t n_features = block.n_features();
    cells_.assign(n_features, {});
    categorical_ = block.categorical_features();
    numeric_.clear();
    with_gaps_.clear();
    for (std::size_t f = 0; f < n_features; ++f) {
      if (!std::binary_search(categorical_.begin(), categorical_.end(), f)) numeric_.push_back(f);
    }
    stride_ = 1;
    const auto take = [&](std::size_t n) { return static_cast<std::uint16_t>((stride_ += n) - n); };
    for (const std::size_t f : numeric_) std::fill_n(cells_[f].by_gap_side, 2, take(1));
    if (categorical_.empty() && !block.has_gaps()) return;

    highest_.assign(n_features, 0.0);
    gaps_.assign(n_features, 0.0);
    for (std::size_t i = 0; i < size_; ++i) {
      const double* const row = block.row(i);
      for (std::size_t f = 0; f < n_features; ++f) {
        highest_[f] = row[f] > highest_[f] ? row[f] : highest_[f];
        gaps_[f] += std::isnan(row[f]) ? 1.0 : 0.0;
      }
    }
    for (const std::size_t f : numeric_) {
      if (gaps_[f] == 0) continue;
      with_gaps_.push_back(f);
      cells_[f].by_gap_side[1] = take(1);
    }
    std::uint16_t cell = zero_cell;
    int used = 64;
    for (const std::size_t f : categorical_) {
      const int width = static_cast<int>(std::min(highest_[f], 63.0)) + 1;
      if (used + width > 64) {
        cell = take(1);
        used = 0;
      }
      cells_[f].low_cell = cell;
      cells_[f].low_shift = static_cast<std::uint16_t>(used);
      cells_[f].low_codes = UINT64_MAX >> (64 - width);
      used += width;
      if (highest_[f] >= 64) cells_[f].any_cell = take(2);
    }
  }

  std::vector<std::uint64_t> keys_;
  std::size_t size_ = 0;
  std::size_t stride_ = 0;
  // By feature.
  std::vector<Cells> cells_;
  std::vector<double> highest_;
  std::vector<double> gaps_;
  // Lists of features.
  std::vector<std::size_t> numeric_;
  std::vector<std::size_t> with_gaps_;
  Span<const std::size_t> categorical_;
};

}  // namespace stillwood::detail
