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
#include "stillwood/series/test_pool.hpp"

namespace stillwood::detail {

class PoolDrawer {
 public:
  PoolDrawer(std::vector<const Signal*> signals, std::uint64_t key)
      : signals_(std::move(signals)), key_(key) {}

  TestPool draw(std::size_t n_motifs, std::size_t n_intervals, const Crew& crew) const {
    TestPool pool;
    pool.motifs.resize(n_motifs);
    std::vector<Cutter> cutters(crew.threads);
    crew.for_each((n_motifs + frame_size - 1) / frame_size, [&](std::size_t f, std::size_t worker) {
      Random random(derive(derive(key_, 0), f));
      const Frame frame = draw_frame(f, random);
      for (std::size_t m = f * frame_size; m < std::min(n_motifs, (f + 1) * frame_size); ++m) {
        pool.motifs[m] = cut_motif(frame, random, cutters[worker], crew.monitor);
      }
    });
    std::stable_sort(pool.motifs.begin(), pool.motifs.end(),
                     [](const Motif& a, const Motif& b) { return a.frame.key() < b.frame.key(); });
    for (std::size_t m = 0; m < n_motifs; ++m) {
      pool.motif_tests.push_back({m, MotifStatistic::distance});
      pool.motif_tests.push_back({m, MotifStatistic::close_matches});
      pool.motif_tests.push_back(
          {m, m % 3 == 0 ? MotifStatistic::position : MotifStatistic::loose_matches});
    }

    Random random(derive(key_, 1));
    for (std::size_t i = 0; i < n_intervals; ++i) add_interval(i, random, pool.interval_tests);
    std::stable_sort(pool.interval_tests.begin(), pool.interval_tests.end(),
                     [](const IntervalTest& a, const IntervalTest& b) {
                       return std::tie(a.view, a.channel) < std::tie(b.view, b.channel);
                     });
    return pool;
  }

 private:
  /// The motifs that share one frame, and so the cost of making its windows.
  static constexpr std::size_t frame_size = 8;

  struct Cutter {
    ViewMaker views;
    MotifScanner scanner;
    std::vector<double> distances;
  };

  /// From 1 up to `most`.
  static double log_uniform(double most, Random& random) {
    return exp(log(most) * random.uniform());
  }

  const Signal& any_series(Random& random) const {
    return *signals_[random.below(signals_.size())];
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
    const Signal& signal = any_series(random);
    Frame frame;
    frame.view = views[index % std::size(views)];
    frame.invariance = invariances[index % 4];
    frame.channel = random.below(signal.n_channels());
    const std::size_t length =
        std::max<std::size_t>(signal.length() - (frame.view == View::values ? 0 : 1), 1);
    frame.n_points = std::min(length, 5 + random.below(11));
    frame.step = static_cast<std::size_t>(log_uniform(real(length) / real(frame.n_points), random));
    frame.width = random.uniform() < 75 / 100. ? frame.step : 1;
    return frame;
  }

  /// A window of one series. Its radii are quantiles of its distances to the windows of another.
  Motif cut_motif(const Frame& frame, Random& random, Cutter& cutter, Monitor& monitor) const {
    MotifScanner& scanner = cutter.scanner;
    const auto open_any = [&] {
      monitor.poll();
      const auto view = cutter.views.make(frame.view, any_series(random).channel(frame.channel));
      scanner.load(view);
      scanner.set_frame(frame);
      return real(view.size());
    };
    const double length = open_any();
    const std::size_t start = random.below(scanner.n_windows());
    Motif motif{frame,
                scanner.window(start),
                {},
                {real(start) / length, real(start + scanner.frame().span()) / length}};

    open_any();
    std::vector<double>& all = cutter.distances;
    all.clear();
    MotifScanner::Result result;
    scanner.scan({&motif, 1}, &result, monitor,
                 [&](std::size_t, std::size_t, Span<const double> some) {
                   all.insert(all.end(), some.begin(), some.end());
                 });
    const auto quantile = [&](double low, double high) {
      const double share = low + (high - low) * random.uniform();
      const auto place = all.begin() + static_cast<std::ptrdiff_t>(share * real(all.size()));
      std::nth_element(all.begin(), place, all.end());
      return *place;
    };
    motif.radii = {quantile(0.05, 0.1), quantile(0.1, 0.6)};
    return motif;
  }

  /// Four quantiles of one interval: two as they are, and two less its mean.
  void add_interval(std::size_t index, Random& random, std::vector<IntervalTest>& tests) const {
    constexpr View views[] = {View::values, View::difference, View::smoothed_difference,
                              View::second_difference, View::spectrum};
    const Signal& signal = any_series(random);
    const std::size_t channel = random.below(signal.n_channels());
    const double size = 1 / log_uniform(std::min(real(signal.length()), 1. * 48), random);
    // An interval that would stick out is pushed back in, or the ends would seldom be seen.
    const double begin = std::clamp(random.uniform() - size / 2, 0.0, 1 - size);
    for (std::size_t q = 0; q < 4; ++q) {
      tests.push_back({views[index % std::size(views)],
                       channel,
                       {begin, std::min(begin + size, 1.0)},
                       random.uniform(),
                       q % 2 == 1});
    }
  }

  std::vector<const Signal*> signals_;
  std::uint64_t key_;
};

}  // namespace stillwood::detail
