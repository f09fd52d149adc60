// Drawing a pattern forest's pool of tests. No draw looks at a target. Motifs are cut from the
// training series, and lengths are spread evenly on a logarithmic scale.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <tuple>
#include <utility>
#include <vector>

#include "stillwood/core/parallel.hpp"
#include "stillwood/core/random.hpp"
#include "stillwood/series/pattern_forest/mixture_drawer.hpp"
#include "stillwood/series/pattern_forest/summary_drawer.hpp"
#include "stillwood/series/signal/test_pool.hpp"

namespace stillwood::detail {

class PoolDrawer {
 public:
  PoolDrawer(std::vector<const Signal*> signals, std::vector<double> magnitudes, std::uint64_t key)
      : signals_(std::move(signals)), magnitudes_(std::move(magnitudes)), key_(key) {}

  TestPool draw(std::size_t n_motifs, std::size_t n_intervals, const Executor& executor) const {
    TestPool pool;
    pool.motifs.resize(n_motifs);
    std::vector<Cutter> cutters(executor.threads);
    executor.for_each(
        (n_motifs + bank_size - 1) / bank_size, [&](std::size_t f, std::size_t worker) {
          Random random(subkey(subkey(key_, 0), f));
          const Frame frame = draw_frame(f, random);
          const std::size_t first = f * bank_size;
          cut_motifs(frame, {&pool.motifs[first], std::min(bank_size, n_motifs - first)}, random,
                     cutters[worker], executor.monitor);
        });
    std::stable_sort(pool.motifs.begin(), pool.motifs.end(),
                     [](const Motif& a, const Motif& b) { return a.frame.key() < b.frame.key(); });
    for (std::size_t m = 0; m < n_motifs; ++m) {
      pool.motif_tests.push_back({m, MotifStatistic::distance});
      pool.motif_tests.push_back({m, MotifStatistic::matches});
      // A position says little unless the motif is found, so few are offered.
      if (m % 8 == 0) pool.motif_tests.push_back({m, MotifStatistic::position});
    }

    std::vector<const Signal*> complete;
    std::copy_if(signals_.begin(), signals_.end(), std::back_inserter(complete),
                 [](const Signal* signal) { return signal->is_complete(); });
    if (!complete.empty() && complete[0]->n_channels() > 1) {
      pool.mixtures.resize(std::min(n_mixtures, n_intervals));
    }
    executor.for_each(pool.mixtures.size(), [&](std::size_t i, std::size_t) {
      Random random(subkey(subkey(key_, 2), i));
      pool.mixtures[i] = draw_mixture(complete, i % 2 == 1, random);
    });
    const std::vector<IntervalTest> summaries =
        SummaryDrawer(signals_, subkey(key_, 3))
            .draw(n_intervals / 2, pool.mixtures.size(), executor);
    const std::size_t n_quantiles = n_intervals - summaries.size();
    Random random(subkey(key_, 1));
    for (std::size_t i = 0; pool.interval_tests.size() < n_quantiles; ++i)
      add_interval(i, random, pool);
    pool.interval_tests.resize(n_quantiles);
    std::stable_sort(pool.interval_tests.begin(), pool.interval_tests.end(),
                     [](const IntervalTest& a, const IntervalTest& b) {
                       return std::tie(a.view, a.channel) < std::tie(b.view, b.channel);
                     });
    pool.interval_tests.insert(pool.interval_tests.end(), summaries.begin(), summaries.end());
    return pool;
  }

 private:
  static constexpr std::size_t n_mixtures = 64;

  struct Cutter {
    ViewMaker views;
    MotifScanner scanner;
    std::vector<float> distances;  // Of a bank.
    std::vector<float> of_one;
  };

  /// From 1 up to `most`.
  static double log_uniform(double most, Random& random) {
    return exp(log(most) * random.uniform());
  }

  /// A channel of the first series, from this one on, that has values in it. Some series has.
  Span<const double> channel_from(std::size_t series, std::size_t channel) const {
    while (is_absent(signals_[series]->channel(channel))) series = (series + 1) % signals_.size();
    return signals_[series]->channel(channel);
  }

  /// Views and invariances are dealt in turn, so that even a small pool has its share of each.
  Frame draw_frame(std::size_t index, Random& random) const {
    constexpr View views[] = {View::values,
                              View::difference,
                              View::values,
                              View::smoothed_difference,
                              View::values,
                              View::difference,
                              View::absolute_difference};
    constexpr Invariance invariances[] = {Invariance::level_and_scale, Invariance::none,
                                          Invariance::level, Invariance::level_and_scale,
                                          Invariance::level_and_scale};
    const std::size_t series = random.below(signals_.size());
    const Signal& signal = *signals_[series];
    Frame frame;
    frame.view = views[index % std::size(views)];
    frame.invariance = invariances[index % std::size(invariances)];
    frame.channel = random.below(signal.n_channels());
    const std::size_t length =
        std::max<std::size_t>(signal.length() - (frame.view == View::values ? 0 : 1), 1);
    frame.n_points = std::min(length, 5 + random.below(16));
    frame.width =
        static_cast<std::size_t>(log_uniform(real(length) / real(frame.n_points), random));
    // Means over a width change little within a quarter of it, so windows between add only cost.
    frame.stride = std::max<std::size_t>(frame.width / 4, 1);
    frame.width -= frame.width % frame.stride;
    if (frame.invariance != Invariance::level_and_scale) {
      frame.unit = PowerOfTwo::normalising(magnitudes_[frame.channel])(1);
    }
    if (frame.invariance == Invariance::none && frame.view == View::values) {
      average_segments(channel_from(series, frame.channel), {&frame.centre, 1});
    }
    return frame;
  }

  /// Each motif is a window of some series. Its radius is a low quantile of its distances to
  /// another. The motifs share one frame, and so the cost of making its windows.
  void cut_motifs(const Frame& frame, Span<Motif> motifs, Random& random, Cutter& cutter,
                  Monitor& monitor) const {
    MotifScanner& scanner = cutter.scanner;
    const auto open_any = [&] {
      monitor.poll();
      const std::size_t series = random.below(signals_.size());
      scanner.load(cutter.views.make(frame.view, channel_from(series, frame.channel)));
      return scanner.set_frame(frame);
    };
    for (Motif& motif : motifs) {
      const std::size_t source = random.below(open_any());
      motif = {frame, scanner.window(source), 0, scanner.stretch_of(source)};
    }

    open_any();
    cutter.distances.clear();
    scanner.scan(MotifBank({motifs.data(), motifs.size()}), monitor, &cutter.distances);
    std::vector<float>& own = cutter.of_one;
    own.resize(cutter.distances.size() / bank_size);
    for (std::size_t m = 0; m < motifs.size(); ++m) {
      for (std::size_t i = 0; i < own.size(); ++i) own[i] = cutter.distances[i * bank_size + m];
      const double share = 0.03 * log_uniform(8, random);
      const auto place = own.begin() + static_cast<std::ptrdiff_t>(share * real(own.size()));
      std::nth_element(own.begin(), place, own.end());
      motifs[m].radius = scanner.unscaled(*place);
    }
  }

  /// Quantiles of one interval; every other one is less the interval's mean. With several channels,
  /// half of the intervals lie on the values of mixtures.
  void add_interval(std::size_t index, Random& random, TestPool& pool) const {
    constexpr View views[] = {View::values, View::difference, View::smoothed_difference,
                              View::second_difference, View::spectrum};
    const Signal& signal = *signals_[random.below(signals_.size())];
    const bool mixed = !pool.mixtures.empty() && index % 2 == 0;
    IntervalTest test;
    test.view = mixed ? View::values : views[index % std::size(views)];
    test.channel = mixed ? signal.n_channels() + random.below(pool.mixtures.size())
                         : random.below(signal.n_channels());
    const double size = 1 / log_uniform(std::min(real(signal.length()), 512.0), random);
    // Long intervals are costly and much alike, so there are fewer of them, with more quantiles
    // each.
    const auto n_quantiles = static_cast<std::size_t>(std::clamp(64 * size, 4.0, 32.0));
    if (random.below(n_quantiles) >= 4) return;
    // An interval that would stick out is pushed back in, or the ends would seldom be seen.
    const double begin = std::clamp(random.uniform() - size / 2, 0.0, 1 - size);
    test.stretch = {begin, std::min(begin + size, 1.0)};
    for (std::size_t q = 0; q < n_quantiles; ++q) {
      test.quantile = random.uniform();
      test.centred = q % 2 == 1;
      pool.interval_tests.push_back(test);
    }
  }

  std::vector<const Signal*> signals_;
  std::vector<double> magnitudes_;  // By channel.
  std::uint64_t key_;
};

}  // namespace stillwood::detail
