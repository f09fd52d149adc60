// The features of a pattern forest, and their values on a series. Neighbours in a pool share what
// work they can: a view, a frame's windows, a motif's scan, an interval's order.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/monitor.hpp"
#include "stillwood/series/signal/intervals.hpp"
#include "stillwood/series/signal/mixture.hpp"
#include "stillwood/series/signal/motif.hpp"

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

/// A value that belongs to the whole case or, with a code, whether it is that category: 1 or 0.
struct CaseTest {
  std::size_t column = 0;
  std::optional<std::size_t> code = std::nullopt;
};

/// The features are the motif tests, in order of their motifs, then the interval tests, and then
/// the case tests.
struct TestPool {
  std::vector<Motif> motifs;
  std::vector<MotifTest> motif_tests;
  /// An interval test reads mixture i as the channel i places past the last.
  std::vector<Mixture> mixtures;
  std::vector<IntervalTest> interval_tests;  ///< The quantiles come first.
  std::vector<CaseTest> case_tests;

  std::size_t first_case_test() const { return motif_tests.size() + interval_tests.size(); }
  std::size_t size() const { return first_case_test() + case_tests.size(); }

  /// Null for a feature of another kind.
  const IntervalTest* interval_test(std::size_t feature) const {
    const bool is_one = feature >= motif_tests.size() && feature < first_case_test();
    return is_one ? &interval_tests[feature - motif_tests.size()] : nullptr;
  }

  /// The pool of some features, given in ascending order, with only the motifs and the mixtures
  /// that they use.
  TestPool subset(const std::vector<std::size_t>& features, std::size_t n_channels) const {
    TestPool kept;
    std::map<std::size_t, std::size_t> mixed;
    std::size_t last = SIZE_MAX;
    for (const std::size_t feature : features) {
      if (feature >= first_case_test()) {
        kept.case_tests.push_back(case_tests[feature - first_case_test()]);
        continue;
      }
      if (feature >= motif_tests.size()) {
        std::size_t& channel = kept.interval_tests.emplace_back(*interval_test(feature)).channel;
        if (channel < n_channels) continue;
        const auto [place, is_new] = mixed.emplace(channel, n_channels + mixed.size());
        if (is_new) kept.mixtures.push_back(mixtures[channel - n_channels]);
        channel = place->second;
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

/// A valid pool, with its motifs in banks. It refers to the pool.
class ReadyPool {
 public:
  explicit ReadyPool(const TestPool& pool) : pool_(&pool) {
    const std::vector<Motif>& motifs = pool.motifs;
    for (std::size_t first = 0, end = 0; first < motifs.size(); first = end) {
      const std::size_t last = std::min(first + bank_size, motifs.size());
      while (end < last && motifs[end].frame.key() == motifs[first].frame.key()) ++end;
      banks_.emplace_back(Span<const Motif>(&motifs[first], end - first));
    }
  }

  const TestPool& tests() const { return *pool_; }
  const std::vector<MotifBank>& banks() const { return banks_; }

 private:
  const TestPool* pool_;
  std::vector<MotifBank> banks_;
};

/// One per thread.
class PoolEvaluator {
 public:
  /// Writes every feature; one that reads a channel with no values is NaN.
  void evaluate(const ReadyPool& ready, const Signal& signal, double* out, Monitor& monitor) {
    const TestPool& pool = ready.tests();
    evaluate_motifs(ready, signal, out, monitor);
    const IntervalTest* last = nullptr;
    std::size_t feature = pool.motif_tests.size();
    Span<const double> values;
    bool absent = false;
    for (const IntervalTest& test : pool.interval_tests) {
      const bool again = last != nullptr && test.channel == last->channel;
      if (!again) absent = is_absent(values = channel(pool, signal, test.channel));
      if (!absent && (!again || test.view != last->view))
        intervals_.load(views_.make(test.view, values, again));
      last = &test;
      out[feature++] = absent ? not_a_number : intervals_.value(test);
      if (feature % 16 == 0) monitor.poll_after(signal.length() / 4);
    }
    for (const CaseTest& test : pool.case_tests) {
      const double value = signal.case_values()[test.column];
      out[feature++] = !test.code ? value : value >= 0 ? value == real(*test.code) : not_a_number;
    }
  }

  /// A channel or a mixture. Valid until the next call.
  Span<const double> channel(const TestPool& pool, const Signal& signal, std::size_t index) {
    if (index < signal.n_channels()) return signal.channel(index);
    const Span<double> mixed(room(mixed_, signal.length()), signal.length());
    mix_channels(pool.mixtures[index - signal.n_channels()], signal, mixed);
    return mixed;
  }

 private:
  void evaluate_motifs(const ReadyPool& pool, const Signal& signal, double* out, Monitor& monitor) {
    const std::vector<MotifTest>& tests = pool.tests().motif_tests;
    const Frame* last = nullptr;
    std::size_t end = 0;
    std::size_t f = 0;
    for (const MotifBank& bank : pool.banks()) {
      const Frame& frame = bank.frame();
      const std::size_t first = end;
      end += bank.size();
      if (is_absent(signal.channel(frame.channel))) {
        for (; f < tests.size() && tests[f].motif < end; ++f) out[f] = not_a_number;
        continue;
      }
      if (last == nullptr || frame.view != last->view || frame.channel != last->channel)
        scanner_.load(views_.make(frame.view, signal.channel(frame.channel)));
      last = &frame;
      scanner_.set_frame(frame);
      const BankScan scan = scanner_.scan(bank, monitor);
      for (; f < tests.size() && tests[f].motif < end; ++f) {
        out[f] = statistic(tests[f].statistic, scan, tests[f].motif - first);
      }
    }
  }

  double statistic(MotifStatistic which, const BankScan& scan, std::size_t m) const {
    if (which == MotifStatistic::distance) return std::sqrt(scanner_.unscaled(scan.least[m]));
    if (which == MotifStatistic::matches) return scan.n_matches[m] / real(scanner_.n_windows());
    const Stretch nearest = scanner_.stretch_of(static_cast<std::size_t>(scan.nearest[m]));
    return (nearest.begin + nearest.end) / 2;
  }

  ViewMaker views_;
  MotifScanner scanner_;
  IntervalReader intervals_;
  std::vector<double> mixed_;
};

}  // namespace detail
}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
