// What a pattern forest has learned: its most important motifs, where they lie in a series, and
// the importance of each channel and time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/linkage.hpp"
#include "stillwood/inspect/importances.hpp"
#include "stillwood/series/predict/predictor.hpp"

namespace stillwood {

/// Each motif's share of the model's importance, over all its tests.
std::vector<double> motif_importances(const Model& model, const Progress& progress = {});

/// The share of the model's importance of each column of case values. Time has the rest.
std::vector<double> case_value_importances(const Model& model, const Progress& progress = {});

/// The shares of the model's importance in `n_bins` equal stretches of a series, one channel after
/// another. A test's share is spread over its interval, or over the stretch that its motif was cut
/// from; that of a spectrum, over the whole series.
std::vector<double> time_importances(const Model& model, std::size_t n_bins,
                                     const Progress& progress = {});

struct MotifMatch {
  std::vector<double> view;  ///< Of the series, as the model reads it. Positions count its values.
  double distance = 0;
  std::size_t start = 0;
  std::size_t span = 0;        ///< The values that it covers.
  std::vector<double> levels;  ///< The motif's, at the level and scale of the nearest window.
};

/// Where one of a forest's motifs lies in a series. It is infinitely far from a channel with no
/// values.
MotifMatch match_motif(const Model& model, std::size_t index, const Table& series,
                       const Progress& progress = {});

}  // namespace stillwood

#if STILLWOOD_DEFINES(series)

namespace stillwood {

namespace detail {

/// Calls `take(channel, stretch, part)` for what a temporal test reads; the parts sum to 1. That is
/// `of_motif` for a motif's test, and the whole series for a spectrum's.
template <class Take>
void for_each_place(const SeriesParts& parts, std::size_t feature, Stretch of_motif, Take take) {
  const TestPool& pool = parts.pool;
  if (feature < pool.motif_tests.size())
    return take(pool.motifs[pool.motif_tests[feature].motif].frame.channel, of_motif, 1.0);
  const IntervalTest& test = *pool.interval_test(feature);
  const Stretch stretch = is_spectral(test.view) ? Stretch() : test.stretch;
  if (test.channel < parts.n_channels) return take(test.channel, stretch, 1.0);
  for (const MixedChannel& term : pool.mixtures[test.channel - parts.n_channels])
    take(term.channel, stretch, term.share);
}

}  // namespace detail

STILLWOOD_FUNC std::vector<double> motif_importances(const Model& model, const Progress& progress) {
  const TestPool& pool = detail::series_parts(model, SeriesKind::pool, "motif_importances").pool;
  const std::vector<double> shares = feature_importances(model, progress);
  std::vector<double> sums(pool.motifs.size());
  for (std::size_t f = 0; f < pool.motif_tests.size(); ++f)
    sums[pool.motif_tests[f].motif] += shares[f];
  return sums;
}

STILLWOOD_FUNC std::vector<double> case_value_importances(const Model& model,
                                                          const Progress& progress) {
  const SeriesParts& parts =
      detail::series_parts(model, SeriesKind::pool, "case_value_importances");
  const std::vector<double> shares = feature_importances(model, progress);
  std::vector<double> sums(parts.n_case_values());
  std::size_t feature = parts.pool.first_case_test();
  for (const CaseTest& test : parts.pool.case_tests) sums[test.column] += shares[feature++];
  return sums;
}

STILLWOOD_FUNC std::vector<double> time_importances(const Model& model, std::size_t n_bins,
                                                    const Progress& progress) {
  using detail::real;
  const SeriesParts& parts = detail::series_parts(model, SeriesKind::pool, "time_importances");
  detail::require(n_bins >= 1 && n_bins <= limits::resampled, "n_bins must be from 1 to ",
                  limits::resampled, "; got ", n_bins);
  const std::vector<double> shares = feature_importances(model, progress);
  std::vector<double> bins(parts.n_channels * n_bins);
  detail::Monitor monitor(progress);
  const TestPool& pool = parts.pool;
  for (std::size_t f = 0; f < pool.first_case_test(); ++f) {
    const bool of_motif = f < pool.motif_tests.size();
    const Stretch origin = of_motif ? pool.motifs[pool.motif_tests[f].motif].origin : Stretch();
    detail::for_each_place(
        parts, f, origin, [&](std::size_t channel, Stretch stretch, double part) {
          monitor.poll_after(n_bins);
          for (std::size_t b = 0; b < n_bins; ++b) {
            const double overlap = std::min(stretch.end, real(b + 1) / real(n_bins)) -
                                   std::max(stretch.begin, real(b) / real(n_bins));
            bins[channel * n_bins + b] +=
                shares[f] * part * (std::max(overlap, 0.0) / (stretch.end - stretch.begin));
          }
        });
  }
  return bins;
}

STILLWOOD_FUNC MotifMatch match_motif(const Model& model, std::size_t index, const Table& series,
                                      const Progress& progress) {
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
  Monitor monitor(progress);
  const BankScan scan = scanner.scan(MotifBank({&motif, 1}), monitor);
  const auto nearest = static_cast<std::size_t>(scan.nearest[0]);
  MotifMatch match{{view.begin(), view.end()},
                   std::sqrt(scanner.unscaled(scan.least[0])),
                   nearest * motif.frame.stride,
                   scanner.span(),
                   motif.levels};
  if (motif.frame.invariance == Invariance::none) return match;

  Frame plain = motif.frame;
  plain.invariance = Invariance::none;
  scanner.set_frame(plain);
  const std::vector<double> window = scanner.window(nearest);
  double mean = 0;
  double squares = 0;
  for (const double value : window) mean += value / real(window.size());
  for (const double value : window) squares += square(value - mean);
  const double scale = motif.frame.invariance == Invariance::level ? 1 : std::sqrt(squares);
  for (double& level : match.levels) level = mean + scale * level;
  return match;
}

}  // namespace stillwood
#endif

#include "stillwood/core/unfused_end.inc"
