// Choosing a pool's summary tests: the extremes, moments and trends of intervals, and the peaks
// and levels of bands of frequencies. A narrow peak would slip between random intervals, so these
// tile each view, at several scales. Where there are too many, the coarse ones come first.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <tuple>
#include <utility>
#include <vector>

#include "stillwood/core/parallel.hpp"
#include "stillwood/core/random.hpp"
#include "stillwood/series/pattern_forest/spectral_lines.hpp"
#include "stillwood/series/signal/test_pool.hpp"

namespace stillwood::detail {

struct SummaryReading {
  IntervalStatistic statistic;
  bool centred = false;
};

class SummaryDrawer {
 public:
  SummaryDrawer(const std::vector<const Signal*>& signals, std::uint64_t key)
      : signals_(signals), n_channels_(signals[0]->n_channels()), random_(key) {
    std::vector<std::size_t> lengths;
    lengths.reserve(signals.size());
    for (const Signal* signal : signals) lengths.push_back(signal->length());
    std::sort(lengths.begin(), lengths.end());
    length_ = lengths[lengths.size() / 2];
  }

  /// At most `most` tests, in an order that lets them share their work.
  std::vector<IntervalTest> draw(std::size_t most, std::size_t n_mixtures,
                                 const Executor& executor) {
    // No channel gets fewer tests than this, and so some of very many get none.
    constexpr std::size_t least_per_channel = 4;
    std::vector<std::size_t> channels(n_channels_);
    for (std::size_t c = 0; c < n_channels_; ++c) channels[c] = c;
    const std::size_t n_chosen = std::min(n_channels_, most / least_per_channel);
    random_.shuffle_front(channels, n_chosen);
    channels.resize(n_chosen);
    for (const std::size_t channel : channels) offer_tiles(channel);
    // A few channels have only a few different mixtures.
    for (std::size_t m = 0; m < std::min(n_mixtures, 4 * n_channels_); ++m)
      offer_trends(n_channels_ + m);
    if (length_ >= least_for_lines) offer_lines(channels, executor);

    std::stable_sort(offers_.begin(), offers_.end(),
                     [](const Offer& a, const Offer& b) { return a.rank < b.rank; });
    std::vector<IntervalTest> tests;
    for (const Offer& offer : offers_) {
      if (tests.size() + offer.readings.size() > most) break;
      for (const auto& [statistic, centred] : offer.readings)
        tests.push_back({offer.view, offer.channel, offer.stretch, 0, centred, statistic});
    }
    std::stable_sort(tests.begin(), tests.end(), [](const IntervalTest& a, const IntervalTest& b) {
      return std::tie(a.channel, a.view) < std::tie(b.channel, b.view);
    });
    return tests;
  }

 private:
  using Statistic = IntervalStatistic;
  using Reading = SummaryReading;
  using Readings = Span<const Reading>;

  static constexpr Reading of_trends[] = {{Statistic::mean}, {Statistic::slope}};
  static constexpr Reading of_values[] = {
      {Statistic::mean}, {Statistic::slope}, {Statistic::deviation}};
  static constexpr Reading of_ends[] = {{Statistic::minimum}, {Statistic::maximum}};
  static constexpr Reading of_impulses[] = {{Statistic::minimum, true},
                                            {Statistic::maximum, true},
                                            {Statistic::crest_factor},
                                            {Statistic::kurtosis}};
  static constexpr Reading of_roughness[] = {{Statistic::deviation}};
  static constexpr Reading of_bands[] = {
      {Statistic::maximum}, {Statistic::mean}, {Statistic::prominence}};
  static constexpr Reading of_peaks[] = {{Statistic::maximum}};
  static constexpr Reading of_lines[] = {{Statistic::maximum}, {Statistic::mean}};
  static constexpr Reading of_surroundings[] = {{Statistic::prominence}};
  static constexpr View tapered_views[] = {
      View::tapered_spectrum, View::envelope_spectrum, View::high_envelope_spectrum,
      View::middle_envelope_spectrum, View::low_envelope_spectrum};
  /// Shorter series have too few cycles for a line or an envelope to mean much.
  static constexpr std::size_t least_for_lines = 512;

  struct Offer {
    double rank;
    View view;
    std::size_t channel;
    Stretch stretch;
    Readings readings;
  };

  void offer(double rank, View view, std::size_t channel, Stretch stretch, Readings readings) {
    offers_.push_back({rank + random_.uniform(), view, channel, stretch, readings});
  }

  /// At level l, intervals of 2^-l of a view overlap by half. Bands are narrower at low
  /// frequencies, where a difference counts for more. An interval holds at least `least` values.
  void tile(double rank, View view, std::size_t channel, std::pair<int, int> levels, double least,
            std::initializer_list<Readings> lists) {
    const bool spectral = is_spectral(view);
    const double size = real(length_) * (spectral ? top_frequency(view) : 1);
    for (int level = levels.first; level <= levels.second; ++level) {
      const std::size_t n_halves = std::size_t{2} << level;
      const auto edge = [&](std::size_t i) {
        const double share = real(i) / real(n_halves);
        return spectral ? square(share) : share;
      };
      for (std::size_t i = 0; i + 2 <= n_halves; ++i) {
        const Stretch stretch{edge(i), edge(i + 2)};
        if (level > 0 && (stretch.end - stretch.begin) * size < least) continue;
        for (const Readings readings : lists)
          offer(rank + (spectral ? 0.6 : 1) * level, view, channel, stretch, readings);
      }
    }
  }

  void offer_tiles(std::size_t channel) {
    tile(0, View::values, channel, {0, 2}, 8, {of_values});
    tile(1, View::values, channel, {0, 2}, 16, {of_ends});
    tile(1, View::values, channel, {0, 2}, 64, {of_impulses});
    tile(1, View::difference, channel, {0, 2}, 64, {of_roughness, of_impulses});
    tile(2, View::second_difference, channel, {0, 0}, 64, {of_roughness, of_impulses});
    if (length_ < 64) return;
    tile(1, View::tapered_spectrum, channel, {0, 5}, 6, {of_bands});
    tile(1, View::tapered_spectrum, channel, {6, 7}, 4, {of_peaks});
    for (const View view : tapered_views) {
      if (is_envelope(view) && length_ >= least_for_lines)
        tile(2, view, channel, {1, 4}, 4, {of_peaks, of_surroundings});
    }
  }

  void offer_trends(std::size_t mixture) {
    tile(0.5, View::values, mixture, {0, 1}, 8, {of_trends});
  }

  void offer_lines(const std::vector<std::size_t>& channels, const Executor& executor) {
    constexpr std::size_t most_series = 64;
    constexpr std::size_t n_views = std::size(tapered_views);
    std::vector<const Signal*> some;
    for (const Signal* signal : signals_) {
      if (Spectra::tapered_size(signal->length()) == Spectra::tapered_size(length_))
        some.push_back(signal);
    }
    const std::size_t n_series = std::min(some.size(), most_series);
    random_.shuffle_front(some, n_series);
    std::vector<std::pair<std::size_t, std::vector<std::size_t>>> found(channels.size() * n_views);
    executor.for_each(channels.size(), [&](std::size_t c, std::size_t) {
      ViewMaker views;
      LineFinder finders[n_views];
      for (std::size_t i = 0; i < n_series; ++i, executor.monitor.poll()) {
        const Span<const double> values = some[i]->channel(channels[c]);
        for (std::size_t v = 0; !is_absent(values) && v < n_views; ++v)
          finders[v].add(views.make(tapered_views[v], values, v > 0));
      }
      for (std::size_t v = 0; v < n_views; ++v)
        found[c * n_views + v] = {finders[v].n_bins(), finders[v].lines()};
    });
    for (std::size_t i = 0; i < found.size(); ++i) {
      const View view = tapered_views[i % n_views];
      const std::vector<std::size_t>& lines = found[i].second;
      const double n_bins = real(found[i].first);
      for (std::size_t j = 0; j < std::min<std::size_t>(lines.size(), is_envelope(view) ? 8 : 48);
           ++j) {
        const auto around = [&](double bins) {
          return Stretch{std::max(real(lines[j]) - bins + 0.5, 0.0) / n_bins,
                         std::min(real(lines[j]) + bins + 1.5, n_bins) / n_bins};
        };
        const double rank = (is_envelope(view) ? 1 : 0) + 0.6 * bit_width(j);
        offer(rank, view, channels[i / n_views], around(1), of_lines);
        offer(rank + 1, view, channels[i / n_views], around(8), of_surroundings);
      }
    }
  }

  const std::vector<const Signal*>& signals_;
  std::size_t n_channels_;
  std::size_t length_ = 0;  // The median.
  Random random_;
  std::vector<Offer> offers_;
};

}  // namespace stillwood::detail
