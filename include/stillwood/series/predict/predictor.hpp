// Prediction of series on one thread, with scratch space that is kept from call to call.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "stillwood/core/linkage.hpp"
#include "stillwood/core/monitor.hpp"
#include "stillwood/model/model.hpp"
#include "stillwood/predict/predictor.hpp"
#include "stillwood/series/predict/windows.hpp"
#include "stillwood/series/signal/pattern.hpp"
#include "stillwood/series/signal/signal.hpp"

namespace stillwood::detail {

inline const SeriesParts& series_parts(const Model& model) {
  require(model.series() != nullptr, "the model takes a table, not series: use predict");
  return *model.series();
}

inline const SeriesParts& series_parts(const Model& model, SeriesKind kind, const char* what) {
  constexpr const char* learners[] = {"segment_and_combine", "pattern_tree", "pattern_forest"};
  require(series_parts(model).kind == kind, what, " needs a ", learners[static_cast<int>(kind)],
          " model");
  return *model.series();
}

inline const Novelty& novelty_of(const Model& model) {
  const SeriesParts& parts = series_parts(model, SeriesKind::pool, "novelty");
  require(parts.novelty.has_value(),
          "this model has no account of usual series. Either an earlier release fitted it, or its "
          "training series were all alike, or it has no test on them");
  return *parts.novelty;
}

inline void check_length(const SeriesParts& parts, const Signal& signal, const SeriesName& name) {
  if (signal.length() >= parts.min_length) return;
  fail(name.text(), " is shorter than the ",
       parts.kind == SeriesKind::windows ? "window" : "model's longest pattern", ": it has ",
       signal.length(), signal.length() == 1 ? " sample" : " samples", ", and ", parts.min_length,
       " are needed");
}

class SeriesPredictor {
 public:
  /// Reads a series as the model wants it. Valid until the next call.
  const Signal& load(const SeriesParts& parts, const Table& series, const SeriesName& name) {
    signal_.load(series, parts.n_channels, parts.resampling, name, parts.min_length);
    check_length(parts, signal_, name);
    return signal_;
  }

  /// The same, with one row of case values that check_case_values has passed.
  const Signal& load(const SeriesParts& parts, const Table& series, const SeriesName& name,
                     const Table& case_values, std::size_t row) {
    signal_.load_case_values(case_values, row);
    return load(parts, series, name);
  }

  /// Computes the features of a model that has a pool.
  void evaluate(const Model& model, const Signal& signal, Monitor& monitor) {
    evaluator.evaluate(model.pool(), signal, room(features_, model.n_features()), monitor);
  }

  /// Writes width() values.
  void predict(const Model& model, const Signal& signal, double* out, Monitor& monitor);

  /// The trees of a segment-and-combine model. It borrows the model, and this scratch space.
  WindowClassifier window_classifier(const Model& model) {
    // Two references fit inside a std::function, so this allocates nothing.
    return {model.series()->min_length, model.width(), block_rows(model),
            [this, &model](const Table& windows, Span<const std::size_t> rows, double* out,
                           Monitor& monitor) {
              trees_.block.load_rows(model, windows, rows.size(),
                                     [&](std::size_t i) { return rows[i]; });
              trees_.predict_block(model, out, monitor);
            }};
  }

  /// A model with a pool, which takes each window for a series. It borrows all three. If the model
  /// knows of novelty, that follows each window's prediction.
  WindowClassifier window_classifier(const Model& model, std::size_t window,
                                     const Table& case_values) {
    constexpr std::size_t block_size = 64;
    signal_.load_case_values(case_values, 0);
    return {window, model.width() + (model.series()->novelty ? 1 : 0), block_size,
            [this, &model](const Table& windows, Span<const std::size_t> rows, double* out,
                           Monitor& monitor) {
              const SeriesParts& parts = *model.series();
              const std::size_t length = windows.columns() / parts.n_channels;
              for (std::size_t i = 0; i < rows.size(); ++i) {
                const auto* const first =
                    static_cast<const double*>(windows.slice(rows[i], 1).data());
                signal_.load({first, parts.n_channels, length, 1, windows.row_stride()},
                             parts.n_channels, parts.resampling, {}, length);
                predict(model, signal_, out, monitor);
                out += model.width();
                if (parts.novelty)
                  *out++ = parts.novelty->share_below(novelty_score(*parts.novelty));
                monitor.poll();
              }
            }};
  }

  /// The leaf of a pattern tree that a series reaches. Only the patterns on its path are matched,
  /// and `visit(test, distance)` follows each while its positions are in matcher().
  template <class Visit>
  std::size_t walk(const Model& model, const Signal& signal, Monitor& monitor, Visit visit) {
    std::size_t loaded = SIZE_MAX;
    double distance = 0;
    const auto match = [&](std::size_t feature) {
      const PatternTest& pattern = model.series()->patterns[feature];
      if (pattern.channel != loaded) sums_.load(signal.channel(loaded = pattern.channel));
      return distance = matcher_.distance(pattern.pattern, sums_, monitor);
    };
    return route(model.tree(0), {}, match, [&](const Test& test, bool) { visit(test, distance); });
  }

  /// These are of the series whose pool has just been evaluated, or predicted.
  double feature(std::size_t index) const { return features_[index]; }
  double novelty_score(const Novelty& novelty) { return scorer_.score(novelty, features_.data()); }
  const NoveltyScorer& scorer() const { return scorer_; }

  const Matcher& matcher() const { return matcher_; }

  PoolEvaluator evaluator;
  std::vector<double> values;  ///< For callers whose output is not the values themselves.

 private:
  Signal signal_;
  std::vector<double> features_;
  NoveltyScorer scorer_;
  WindowAverager windows_;
  RunningSums sums_;
  Matcher matcher_;
  Predictor trees_;
};

}  // namespace stillwood::detail

#if STILLWOOD_DEFINES(series)

namespace stillwood::detail {

STILLWOOD_FUNC void SeriesPredictor::predict(const Model& model, const Signal& signal, double* out,
                                             Monitor& monitor) {
  const std::size_t width = model.width();
  std::fill_n(out, width, 0.0);
  if (model.series()->kind == SeriesKind::patterns) {
    const std::size_t leaf = walk(model, signal, monitor, [](const Test&, double) {});
    return add_leaf(model.tree(0), leaf, false, 1, out);
  }
  if (model.series()->kind == SeriesKind::pool) {
    evaluate(model, signal, monitor);
    if (model.is_detector()) {
      *out = novelty_of(model).limit - novelty_score(novelty_of(model));
      return;
    }
    trees_.block.load(model, Table(features_.data(), 1, model.n_features()), 0, 1);
    return trees_.predict_block(model, out, monitor);
  }
  const auto signal_at = [&](std::size_t) -> const Signal& { return signal; };
  windows_.average(window_classifier(model), 1, signal_at, out, monitor);
}

}  // namespace stillwood::detail
#endif
