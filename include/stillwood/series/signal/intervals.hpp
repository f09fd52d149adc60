// Statistics of the intervals of a view. For quantiles (the idea of Dempster, Schmidt and Webb's
// QUANT) the view is sorted once; an interval is then put in order by marking its ranks in a set
// of bits.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/sort.hpp"
#include "stillwood/series/signal/motif.hpp"
#include "stillwood/series/signal/summary.hpp"

namespace stillwood {

struct IntervalTest {
  View view = View::values;
  std::size_t channel = 0;
  /// In a view of n values it runs from floor(begin * n) to floor(end * n), and holds at least one.
  Stretch stretch;
  double quantile = 0.5;  ///< Of m sorted values, the one at floor(quantile * m), or the last.
  bool centred = false;   ///< Whether the interval's mean is subtracted.
  IntervalStatistic statistic = IntervalStatistic::quantile;

  bool is_quantile() const { return statistic == IntervalStatistic::quantile; }
};

namespace detail {

inline std::size_t index_at(double share, std::size_t size) {
  return static_cast<std::size_t>(static_cast<std::int64_t>(share * real(size)));
}

/// The values of a view that a stretch covers.
struct IndexRange {
  IndexRange(const Stretch& stretch, std::size_t length)
      : begin(std::min(index_at(stretch.begin, length), length - 1)),
        size(std::max(index_at(stretch.end, length), begin + 1) - begin) {}

  std::size_t begin;
  std::size_t size;
};

/// One per thread.
class IntervalReader {
 public:
  /// The view must stay as it is until the next call.
  void load(Span<const double> view) {
    view_ = view;
    is_ranked_ = false;
    ordered_stretch_ = summed_stretch_ = {1, 0};  // No test has it.
  }

  /// Tests of one interval share their work if they come one after another.
  double value(const IntervalTest& test) {
    Stretch& last = test.is_quantile() ? ordered_stretch_ : summed_stretch_;
    if (test.stretch.begin != last.begin || test.stretch.end != last.end) {
      last = test.stretch;
      const IndexRange interval(test.stretch, view_.size());
      test.is_quantile() ? order(interval) : summary_.load({&view_[interval.begin], interval.size});
    }
    if (!test.is_quantile())
      return summary_.value(test.statistic) - (test.centred ? summary_.mean() : 0);
    const double quantile = ordered_[std::min(index_at(test.quantile, size_), size_ - 1)];
    return test.centred ? quantile - mean_ : quantile;
  }

 private:
  void rank() {
    const std::size_t length = view_.size();
    means_.load(view_);
    const std::uint64_t* const items = sort(view_);
    room(ranks_, length);
    room(sorted_, length);
    room(ordered_, length);
    for (std::size_t rank = 0; rank < length; ++rank) {
      const std::uint32_t t = KeySorter::position(items[rank]);
      ranks_[t] = static_cast<std::uint32_t>(rank);
      sorted_[rank] = view_[t] + 0.0;  // Of -0 and 0, which came first is left to chance.
    }
  }

  /// By radix on the leading bits, and by comparison where those tie. KeySorter::rank would do it
  /// too, but may allocate.
  const std::uint64_t* sort(Span<const double> view) {
    std::uint64_t* const items = sorter_.sort(view.size(), 32, [&](std::size_t t) {
      const auto bits = static_cast<std::uint32_t>(bit_cast<std::uint64_t>(view[t] + 0.0) >> 32);
      return bits ^ ((0U - (bits >> 31)) | 0x80000000U);
    });
    const auto less = [&](std::uint64_t a, std::uint64_t b) {
      return view[KeySorter::position(a)] < view[KeySorter::position(b)];
    };
    for (std::size_t begin = 0, end = 0; begin < view.size(); begin = end) {
      while (end < view.size() && KeySorter::key(items[end]) == KeySorter::key(items[begin])) ++end;
      if (end - begin > 1) std::sort(items + begin, items + end, less);
    }
    return items;
  }

  void order(const IndexRange& interval) {
    if (!std::exchange(is_ranked_, true)) rank();
    const auto [begin, size] = interval;
    size_ = size;
    const std::size_t n_words = (view_.size() + 63) / 64;
    std::uint64_t* const marks = room(marks_, n_words);
    std::fill_n(marks, n_words, 0);
    for (const std::uint32_t rank : Span<const std::uint32_t>(&ranks_[begin], size)) {
      marks[rank / 64] |= std::uint64_t{1} << (rank % 64);
    }
    double* out = ordered_.data();
    for (std::size_t word = 0; word < n_words; ++word) {
      for (std::uint64_t bits = marks[word]; bits != 0; bits &= bits - 1) {
        *out++ = sorted_[64 * word + static_cast<std::size_t>(__builtin_ctzll(bits))];
      }
    }
    // The mean of a flat interval is exact, or a tree could split on its rounding.
    mean_ = ordered_[0] == ordered_[size - 1] ? ordered_[0] : means_(begin, size);
  }

  KeySorter sorter_;
  RangeMeans means_;
  Summary summary_;
  Span<const double> view_;
  Stretch ordered_stretch_;
  Stretch summed_stretch_;
  bool is_ranked_ = false;
  std::vector<std::uint32_t> ranks_;
  std::vector<double> sorted_;
  std::vector<std::uint64_t> marks_;
  std::size_t size_ = 0;  // Of the interval that is in ordered_.
  double mean_ = 0;
  std::vector<double> ordered_;
};

}  // namespace detail
}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
