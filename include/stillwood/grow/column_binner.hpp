// The columns of a boosted fit, binned.
//
// Among very many features, most are rare, and their bins would outnumber the rows. There, one with
// too few values besides 0 to fill a leaf is left out, as no test on it is possible. One that is
// mostly 0 gets a bin for each 16 of its other values, and three more.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "stillwood/grow/boosting_rows.hpp"

namespace stillwood::detail {

/// One per thread.
class ColumnBinner {
 public:
  /// `least_rows` is what a leaf holds at least, and what a bin of many categories must.
  ColumnBinner(const BoostingRows& rows, bool wide, std::size_t max_bins, std::size_t least_rows)
      : rows_(rows), wide_(wide), max_bins_(max_bins), least_rows_(least_rows) {}

  /// Null for a column that is left out.
  std::shared_ptr<BinnedColumn> bin(std::size_t feature, const ColumnProfile& profile) {
    if (profile.constant) return nullptr;
    if (profile.categorical) {
      return std::make_shared<BinnedColumn>(bin_categories(feature, read(feature),
                                                           rows_.n_training(), profile.n_codes,
                                                           profile.guarded() ? least_rows_ : 1));
    }
    std::size_t max_bins = max_bins_;
    if (wide_ || rows_.is_sparse()) {
      const std::size_t n_listed = list(feature);
      const bool mostly_zero = 8 * n_listed < rows_.n_training();
      if (wide_ && n_listed < least_rows_) return nullptr;
      if (wide_ && mostly_zero) max_bins = std::min(max_bins, 3 + n_listed / 16);
      if (rows_.is_sparse() && mostly_zero) return bin_listed(feature, n_listed, max_bins);
    }
    return std::make_shared<BinnedColumn>(
        bin_numbers(feature, read(feature), rows_.n_training(), max_bins, sorter_));
  }

 private:
  Span<const double> read(std::size_t feature) {
    rows_.read(feature, room(values_, rows_.size()));
    return {values_.data(), rows_.size()};
  }

  /// Lists one 0, and then the values that are not. Counts those of them that are for training.
  std::size_t list(std::size_t feature) {
    listed_.assign(1, 0.0);
    listed_rows_.clear();
    std::size_t n_training = 0;
    rows_.for_each_nonzero(feature, [&](std::uint32_t row, double value) {
      listed_.push_back(value);
      listed_rows_.push_back(row);
      n_training += row < rows_.n_training() ? 1 : 0;
    });
    return n_training;
  }

  std::shared_ptr<BinnedColumn> bin_listed(std::size_t feature, std::size_t n_listed,
                                           std::size_t max_bins) {
    auto column = std::make_shared<BinnedColumn>(bin_numbers(
        feature, listed_, 1 + n_listed, max_bins, sorter_, rows_.n_training() - n_listed - 1));
    column->zero_bin = column->bins[0];
    column->bins.erase(column->bins.begin());
    column->rows = listed_rows_;
    return column;
  }

  const BoostingRows& rows_;
  bool wide_;
  std::size_t max_bins_;
  std::size_t least_rows_;
  KeySorter sorter_;
  std::vector<double> values_;
  std::vector<double> listed_;
  std::vector<std::uint32_t> listed_rows_;
};

/// By feature. One that is left out has a single bin.
inline BinnedColumns bin_columns(const BoostingRows& rows,
                                 const std::vector<ColumnProfile>& profiles, std::size_t max_bins,
                                 std::size_t least_rows, const Crew& crew) {
  const std::size_t n_features = profiles.size();
  std::vector<ColumnBinner> binners(
      crew.threads, ColumnBinner(rows, n_features > many_features, max_bins, least_rows));
  BinnedColumns columns(n_features);
  const std::size_t step = 1 + n_features / 4096;
  crew.for_each((n_features + step - 1) / step, [&](std::size_t part, std::size_t worker) {
    for (std::size_t f = part * step; f < std::min(n_features, (part + 1) * step); ++f)
      columns[f] = binners[worker].bin(f, profiles[f]);
  });
  std::replace(columns.begin(), columns.end(), std::shared_ptr<BinnedColumn>(),
               std::make_shared<BinnedColumn>());
  return columns;
}

}  // namespace stillwood::detail
