// What a pattern forest has learned: its most important motifs, where they lie in a series, and
// the importance of each channel and time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "stillwood/inspect/importances.hpp"
#include "stillwood/predict/series_predictor.hpp"

namespace stillwood {

/// Each motif's share of the fall in impurity, over all its tests. The intervals have the rest.
inline std::vector<double> motif_importances(const Model& model, const Progress& progress = {}) {
  const TestPool& pool = detail::series_parts(model, SeriesKind::pool, "motif_importances").pool;
  const std::vector<double> shares = feature_importances(model, progress);
  std::vector<double> sums(pool.motifs.size());
  for (std::size_t f = 0; f < pool.motif_tests.size(); ++f)
    sums[pool.motif_tests[f].motif] += shares[f];
  return sums;
}

/// The shares of the fall in impurity in `n_bins` equal stretches of a series, one channel after
/// another. A test's share is spread over its interval, or over the stretch that its motif was cut
/// from; that of a spectrum, over the whole series.
inline std::vector<double> time_importances(const Model& model, std::size_t n_bins,
                                            const Progress& progress = {}) {
  using detail::real;
  const SeriesParts& parts = detail::series_parts(model, SeriesKind::pool, "time_importances");
  detail::require(n_bins >= 1 && n_bins <= limits::resampled, "n_bins must be from 1 to ",
                  limits::resampled, "; got ", n_bins);
  const std::vector<double> shares = feature_importances(model, progress);
  std::vector<double> bins(parts.n_channels * n_bins);
  detail::Monitor monitor(progress);
  const auto spread = [&](double share, std::size_t channel, Stretch stretch) {
    monitor.poll_after(n_bins);
    for (std::size_t b = 0; b < n_bins; ++b) {
      const double overlap = std::min(stretch.end, real(b + 1) / real(n_bins)) -
                             std::max(stretch.begin, real(b) / real(n_bins));
      bins[channel * n_bins + b] +=
          share * (std::max(overlap, 0.0) / (stretch.end - stretch.begin));
    }
  };
  const double* share = shares.data();
  for (const MotifTest& test : parts.pool.motif_tests) {
    const Motif& motif = parts.pool.motifs[test.motif];
    spread(*share++, motif.frame.channel, motif.origin);
  }
  for (const IntervalTest& test : parts.pool.interval_tests) {
    const Stretch stretch = test.view == View::spectrum ? Stretch() : test.stretch;
    if (test.channel < parts.n_channels) {
      spread(*share, test.channel, stretch);
    } else {
      for (const MixedChannel& term : parts.pool.mixtures[test.channel - parts.n_channels]) {
        spread(*share * term.share, term.channel, stretch);
      }
    }
    ++share;
  }
  return bins;
}

struct MotifMatch {
  std::vector<double> view;  ///< Of the series, as the model reads it. Positions count its values.
  double distance = 0;
  std::size_t start = 0;
  std::size_t span = 0;        ///< The values that it covers.
  std::vector<double> levels;  ///< The motif's, at the level and scale of the nearest window.
};

/// Where one of a forest's motifs lies in a series. It is infinitely far from a channel with no
/// values.
inline MotifMatch match_motif(const Model& model, std::size_t index, const Table& series,
                              const Progress& progress = {}) {
  using namespace detail;
  const SeriesParts& parts = series_parts(model, SeriesKind::pool, "match_motif");
  require(index < parts.pool.motifs.size(), "pattern ", index, " is out of range: the model has ",
          parts.pool.motifs.size());
  const Motif& motif = parts.pool.motifs[index];
  SeriesPredictor reader;
  ViewMaker views;
  const Span<const double> channel = reader.load(parts, series, {}).channel(motif.frame.channel);
  if (is_absent(channel)) return {{channel.begin(), channel.end()}, infinity, 0, 0, motif.levels};
  const Span<const double> view = views.make(motif.frame.view, channel);
  MotifScanner scanner;
  scanner.load(view);
  scanner.set_frame(motif.frame);
  MotifScanner::Result result;
  Monitor monitor(progress);
  scanner.scan_and_place({&motif, 1}, &result, monitor, [](std::size_t) { return true; });
  MotifMatch match{{view.begin(), view.end()},
                   std::sqrt(scanner.unscaled(result.least)),
                   result.start,
                   scanner.span(),
                   motif.levels};
  if (motif.frame.invariance == Invariance::none) return match;

  Frame plain = motif.frame;
  plain.invariance = Invariance::none;
  scanner.set_frame(plain);
  const std::vector<double> window = scanner.window(result.start);
  double mean = 0;
  double squares = 0;
  for (const double value : window) mean += value / real(window.size());
  for (const double value : window) squares += square(value - mean);
  const double scale = motif.frame.invariance == Invariance::level ? 1 : std::sqrt(squares);
  for (double& level : match.levels) level = mean + scale * level;
  return match;
}

}  // namespace stillwood
