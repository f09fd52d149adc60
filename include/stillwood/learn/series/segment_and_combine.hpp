// Segment and combine (Geurts, 2002, section 11.3): a learner of tables classifies windows, and a
// series gets the mean of its windows' probabilities.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "stillwood/learn/fit.hpp"
#include "stillwood/learn/series/window_table.hpp"
#include "stillwood/predict/series_predictor.hpp"

namespace stillwood::detail {

/// The lengths that window="auto" tries, longest first. They leave room for a shorter series.
inline std::vector<std::size_t> window_candidates(std::size_t shortest, bool equal_lengths) {
  std::vector<std::size_t> windows;
  for (const std::size_t share : {29, 24, 16, 8, 4, 2}) {
    if (share > 24 && !equal_lengths) continue;
    windows.push_back(std::max<std::size_t>(1, (shortest * share + 16) / 32));
  }
  windows.erase(std::unique(windows.begin(), windows.end()), windows.end());
  return windows;
}

/// Learns from the windows of `learning`, and gives the probabilities of each series of `judging`,
/// whose rows are those of the validation set if there is one.
using WindowTrial = std::function<std::vector<double>(std::size_t window, const Sample& learning,
                                                      const Sample& judging)>;

/// The window, given or chosen. A candidate is judged by its errors on whole series that gave it no
/// window, and in a tie by its Brier score.
inline std::size_t choose_window(SeriesFit& fit, const WindowTrial& trial) {
  constexpr std::size_t n_folds = 5;
  const TrainingSeries& training = fit.training;
  if (fit.options.window.value) {
    check_window(training, *fit.options.window.value);
    return *fit.options.window.value;
  }
  std::vector<std::pair<Sample, Sample>> splits;
  std::size_t shortest = training.shortest();
  if (fit.validation) {
    splits.emplace_back(training.sample(), fit.validation->sample());
    shortest = std::min(shortest, fit.validation->shortest());
  } else {
    const Folds folds = training.folds(n_folds, fit.seed);
    for (std::size_t fold = 0; fold < folds.size(); ++fold) {
      splits.emplace_back(folds.without(fold), folds.held_out(fold));
    }
  }
  const std::vector<std::size_t> windows = window_candidates(shortest, training.equal_lengths());
  check_window(training, windows[0]);
  fit.monitor.expect(windows.size() * splits.size());
  std::size_t best = windows[0];
  std::pair least(infinity, infinity);
  for (const std::size_t window : windows) {
    std::pair loss(0.0, 0.0);
    for (const auto& [learning, judging] : splits) {
      const std::vector<double> probabilities = trial(window, learning, judging);
      const std::size_t width = judging.shape.width;
      require(probabilities.size() == judging.rows.size() * width,
              "the estimator must give one probability per class");
      for (std::size_t i = 0; i < judging.rows.size(); ++i) {
        const Row& row = judging.rows[i];
        const Span<const double> p(&probabilities[i * width], width);
        if (argmax(p) != row.label) loss.first += judging.weight_of(row);
        for (std::size_t k = 0; k < width; ++k) {
          loss.second += judging.weight_of(row) * square(p[k] - (k == row.label ? 1 : 0));
        }
      }
      fit.monitor.advance();
    }
    best = loss < least ? window : best;
    least = std::min(least, loss);
  }
  return best;
}

class SegmentAndCombineFit {
 public:
  explicit SegmentAndCombineFit(SeriesFit& fit)
      : fit_(fit), inner_(estimator_options(fit.options)) {
    inner_.random_state = fit.seed;
  }

  Model run() {
    fit_.monitor.expect(inner_.n_estimators);
    const std::size_t window =
        choose_window(fit_, [&](std::size_t length, const Sample& learning, const Sample& judging) {
          return trial(length, learning, judging);
        });
    std::optional<WindowTable> validation;
    if (fit_.validation) {
      const TrainingSeries& series = *fit_.validation;
      check_window(series, window);
      validation.emplace(series, draw(series, series.sample(), window), window, true, fit_.monitor);
    }
    std::size_t reported = 0;
    FitExtras extras;
    extras.validation = validation ? &validation->data() : nullptr;
    extras.progress = [&](std::size_t done, std::size_t total) {
      const std::size_t share =
          std::max(reported, inner_.n_estimators * done / std::max<std::size_t>(total, 1));
      fit_.monitor.advance(share - std::exchange(reported, share));
      return true;
    };
    ModelParts parts = learn(inner_, fit_.training.sample(), window, extras);

    Provenance& provenance = parts.provenance;
    provenance.learner = option_text(fit_.options.learner);
    provenance.options = option_texts(fit_.options);
    provenance.options.erase("n_jobs");
    for (const auto& [name, text] : std::exchange(provenance.tuned, {})) {
      provenance.tuned[concat(estimator_prefix, name)] = text;
    }
    if (fit_.options.window.is_auto()) provenance.tuned["window"] = concat(window);
    return Model(std::move(parts));
  }

 private:
  static constexpr std::size_t pilot_trees = 16;

  std::vector<WindowPlace> draw(const TrainingSeries& series, const Sample& sample,
                                std::size_t window) const {
    return draw_windows(series, sample, window, fit_.options.max_windows, fit_.seed);
  }

  ModelParts learn(const Options& options, const Sample& sample, std::size_t window,
                   const FitExtras& extras) const {
    const TrainingSeries& training = fit_.training;
    const std::vector<WindowPlace> places = draw(training, sample, window);
    const bool copies_rows =
        options.splitter == SplitterKind::best || options.learner == Learner::soft_forest;
    const bool separate = copies_rows && places.size() < count_windows(training, sample, window);
    const WindowTable table(training, places, window, separate, fit_.monitor);
    ModelParts parts = stillwood::fit(options, table.data(), extras).parts();
    SeriesParts series = training.begin_parts(SeriesKind::windows);
    series.min_length = window;
    parts.series = std::make_shared<const SeriesParts>(std::move(series));
    return parts;
  }

  /// A WindowTrial with a small model that does not tune itself.
  std::vector<double> trial(std::size_t window, const Sample& learning,
                            const Sample& judging) const {
    Options pilot = inner_;
    pilot.n_estimators = std::min(pilot.n_estimators, pilot_trees);
    if (pilot.pruning && pilot.pruning->is_auto()) pilot.pruning.reset();
    if (!pilot.noise_level.value || pilot.noise_level.value->values.size() > 1)
      pilot.noise_level = 0.0;
    pilot.calibrate = false;
    FitExtras extras;
    extras.progress = [&](std::size_t, std::size_t) {
      fit_.monitor.poll();
      return true;
    };
    const Model model(learn(pilot, learning, window, extras));
    const TrainingSeries& series = fit_.validation ? *fit_.validation : fit_.training;
    std::vector<double> probabilities(judging.rows.size() * model.width());
    std::vector<SeriesPredictor> predictors(fit_.crew.threads);
    fit_.crew.for_each(judging.rows.size(), [&](std::size_t i, std::size_t worker) {
      predictors[worker].predict(model, series.signal(judging.rows[i]),
                                 &probabilities[i * model.width()], fit_.monitor);
    });
    return probabilities;
  }

  SeriesFit& fit_;
  Options inner_;
};

}  // namespace stillwood::detail
