// The features of a pattern forest, and their values on a series. Neighbours in a pool share what
// work they can: a view, a frame's windows, a motif's scan, an interval's order.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "stillwood/core/monitor.hpp"
#include "stillwood/signal/intervals.hpp"
#include "stillwood/signal/mixture.hpp"
#include "stillwood/signal/motif.hpp"

namespace stillwood {

enum class MotifStatistic : std::uint8_t {
  distance,  ///< Euclidean, to the nearest window.
  matches,   ///< The share of the windows that lie within the radius.
  position   ///< The middle of the nearest window, as a share of the view's length.
};

struct MotifTest {
  std::size_t motif = 0;
  MotifStatistic statistic = MotifStatistic::distance;
};

/// The features are the motif tests, in order of their motifs, and then the interval tests.
struct TestPool {
  std::vector<Motif> motifs;
  std::vector<MotifTest> motif_tests;
  /// An interval test reads mixture i as the channel i places past the last.
  std::vector<Mixture> mixtures;
  std::vector<IntervalTest> interval_tests;

  std::size_t size() const { return motif_tests.size() + interval_tests.size(); }

  /// The pool of some features, given in ascending order, and of only the motifs that they use.
  TestPool subset(const std::vector<std::size_t>& features) const {
    TestPool kept;
    kept.mixtures = mixtures;
    std::size_t last = SIZE_MAX;
    for (const std::size_t feature : features) {
      if (feature >= motif_tests.size()) {
        kept.interval_tests.push_back(interval_tests[feature - motif_tests.size()]);
        continue;
      }
      const MotifTest& test = motif_tests[feature];
      if (test.motif != last) kept.motifs.push_back(motifs[last = test.motif]);
      kept.motif_tests.push_back({kept.motifs.size() - 1, test.statistic});
    }
    return kept;
  }
};

namespace detail {

/// One per thread.
class PoolEvaluator {
 public:
  /// Writes feature f to out[f * stride]. One that reads a channel with no values is NaN.
  void evaluate(const TestPool& pool, const Signal& signal, double* out, std::size_t stride,
                Monitor& monitor) {
    evaluate_motifs(pool, signal, out, stride, monitor);
    const IntervalTest* last = nullptr;
    std::size_t feature = pool.motif_tests.size();
    bool absent = false;
    for (const IntervalTest& test : pool.interval_tests) {
      if (last == nullptr || test.view != last->view || test.channel != last->channel) {
        const Span<const double> values = channel(pool, signal, test.channel);
        absent = is_absent(values);
        if (!absent) intervals_.load(views_.make(test.view, values));
      }
      last = &test;
      out[feature++ * stride] = absent ? not_a_number : intervals_.value(test);
      if (feature % 16 == 0) monitor.poll_after(signal.length() / 4);
    }
  }

 private:
  Span<const double> channel(const TestPool& pool, const Signal& signal, std::size_t index) {
    if (index < signal.n_channels()) return signal.channel(index);
    const Span<double> mixed(room(mixed_, signal.length()), signal.length());
    mix_channels(pool.mixtures[index - signal.n_channels()], signal, mixed);
    return mixed;
  }

  void evaluate_motifs(const TestPool& pool, const Signal& signal, double* out, std::size_t stride,
                       Monitor& monitor) {
    const std::vector<Motif>& motifs = pool.motifs;
    const std::vector<MotifTest>& tests = pool.motif_tests;
    placed_.assign(motifs.size(), 0);
    for (const MotifTest& test : tests)
      placed_[test.motif] |= test.statistic == MotifStatistic::position;
    MotifScanner::Result* const results = room(results_, motifs.size());
    for (std::size_t first = 0, end = 0, f = 0; first < motifs.size(); first = end) {
      const Frame& frame = motifs[first].frame;
      while (end < motifs.size() && motifs[end].frame.key() == frame.key()) ++end;
      if (is_absent(signal.channel(frame.channel))) {
        for (; f < tests.size() && tests[f].motif < end; ++f) out[f * stride] = not_a_number;
        continue;
      }
      if (first == 0 || frame.view != motifs[first - 1].frame.view ||
          frame.channel != motifs[first - 1].frame.channel) {
        scanner_.load(views_.make(frame.view, signal.channel(frame.channel)));
      }
      scanner_.set_frame(frame);
      scanner_.scan_and_place({&motifs[first], end - first}, results + first, monitor,
                              [&](std::size_t m) { return placed_[first + m] != 0; });
      for (; f < tests.size() && tests[f].motif < end; ++f) {
        out[f * stride] = statistic(tests[f].statistic, results[tests[f].motif]);
      }
    }
  }

  double statistic(MotifStatistic which, const MotifScanner::Result& result) const {
    if (which == MotifStatistic::distance) return std::sqrt(scanner_.unscaled(result.least));
    if (which == MotifStatistic::matches) return result.n_matches / real(scanner_.n_windows());
    const Stretch place = scanner_.stretch_of(result.start);
    return (place.begin + place.end) / 2;
  }

  ViewMaker views_;
  MotifScanner scanner_;
  IntervalReader intervals_;
  std::vector<MotifScanner::Result> results_;
  std::vector<double> mixed_;
  std::vector<int> placed_;  // Whether a motif's position is wanted.
};

}  // namespace detail
}  // namespace stillwood
