// The order in which a pattern forest meets its series. They are dealt, class by class, into blocks
// that its ridge solves at once. A run of blocks is a part, whose features are in memory together.
// So time grows no faster than the series do, and the memory for features not at all.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

#include "stillwood/core/random.hpp"
#include "stillwood/validation/folds.hpp"

namespace stillwood::detail {

/// Some blocks of series. Each block's rows come in order of their folds.
struct PoolPart {
  std::size_t number = 0;
  std::vector<Row> rows;
  std::vector<std::size_t> folds;            ///< Of each row.
  std::vector<std::size_t> block_starts{0};  ///< And the end of the last.

  /// The rows of its first blocks, each of which is a fair sample of the series.
  std::size_t rows_in(std::size_t n_blocks) const {
    return block_starts[std::min(n_blocks, block_starts.size() - 1)];
  }
};

class PoolSchedule {
 public:
  static constexpr std::size_t most_folds = 10;

  PoolSchedule(const Sample& sample, const Folds& folds, std::size_t n_columns, std::uint64_t key)
      : n_rows_(sample.rows.size()),
        n_blocks_((n_rows_ + block_size - 1) / block_size),
        fold_sizes_(folds.size()) {
    std::vector<std::tuple<std::size_t, std::uint64_t, std::size_t>> order;
    order.reserve(n_rows_);
    for (std::size_t i = 0; i < n_rows_; ++i)
      order.emplace_back(sample.rows[i].label, subkey(key, i), i);
    std::sort(order.begin(), order.end());
    for (std::size_t turn = 0; turn < n_rows_; ++turn) {
      const std::size_t i = std::get<2>(order[turn]);
      order[turn] = {turn % n_blocks_, folds.fold_of(i), i};
      if (folds.size() > 0) ++fold_sizes_[folds.fold_of(i)];
    }
    std::sort(order.begin(), order.end());
    const std::size_t most = std::max<std::size_t>(part_values / (n_columns * block_size), 1);
    parts_.resize((n_blocks_ + most - 1) / most);
    for (std::size_t turn = 0; turn < n_rows_; ++turn) {
      const auto [block, fold, i] = order[turn];
      const std::size_t number = block * parts_.size() / n_blocks_;
      PoolPart& part = parts_[number];
      part.number = number;
      part.rows.push_back(sample.rows[i]);
      part.folds.push_back(fold);
      if (turn + 1 == n_rows_ || std::get<0>(order[turn + 1]) != block)
        part.block_starts.push_back(part.rows.size());
    }
  }

  const std::vector<PoolPart>& parts() const { return parts_; }
  std::size_t n_rows() const { return n_rows_; }
  std::size_t n_blocks() const { return n_blocks_; }
  /// 0 if the series cannot be parted.
  std::size_t n_folds() const { return fold_sizes_.size(); }
  std::size_t fold_size(std::size_t fold) const { return fold_sizes_[fold]; }

  /// The rows whose held-out predictions show what the finished model will do: those of the later
  /// blocks, and of a class that some other fold has too. They come in order of their classes.
  std::vector<Row> validation_rows(std::size_t n_classes) const {
    std::vector<unsigned> folds_of_class(n_classes);  // A bit for each.
    for (const PoolPart& part : parts_) {
      for (std::size_t i = 0; i < part.rows.size(); ++i)
        folds_of_class[part.rows[i].label] |= 1U << part.folds[i];
    }
    std::vector<Row> rows;
    std::size_t block = 0;
    for (const PoolPart& part : parts_) {
      for (std::size_t b = 0; b + 1 < part.block_starts.size(); ++b) {
        if (block++ < n_blocks_ / 2) continue;
        for (std::size_t i = part.block_starts[b]; i < part.block_starts[b + 1]; ++i) {
          if (folds_of_class[part.rows[i].label] != 1U << part.folds[i])
            rows.push_back(part.rows[i]);
        }
      }
    }
    group_by_label(rows, n_classes);
    return rows;
  }

 private:
  static constexpr std::size_t block_size = 1024;
  static constexpr std::size_t part_values = 160000000;  // 640 MB of floats.

  std::size_t n_rows_;
  std::size_t n_blocks_;
  std::vector<std::size_t> fold_sizes_;
  std::vector<PoolPart> parts_;
};

}  // namespace stillwood::detail
