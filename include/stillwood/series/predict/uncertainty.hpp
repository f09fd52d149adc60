// Quantiles, intervals and sets on series, from a pattern forest that was fitted with
// `uncertainty`. Each means what it does for tables. `case_values` is as in predict_series.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/linkage.hpp"
#include "stillwood/series/predict/predict.hpp"

namespace stillwood {

/// Writes, for each series, the target's quantile at each of `levels`.
void predict_series_quantiles(const Model& model, SeriesList x, const Table& case_values,
                              Span<const double> levels, Span<double> out,
                              const Execution& execution = {});

/// Writes the two ends of each series' interval.
void predict_series_interval(const Model& model, SeriesList x, const Table& case_values,
                             double coverage, Span<double> out, const Execution& execution = {});

/// Writes, for each series and class, 1 if the class is in the series' set and else 0. A series
/// that is far outside all that the model has seen gets every class.
void predict_series_set(const Model& model, SeriesList x, const Table& case_values, double coverage,
                        Span<std::uint8_t> out, const Execution& execution = {});

}  // namespace stillwood

#if STILLWOOD_DEFINES(series)
#include "stillwood/predict/conformal.hpp"

namespace stillwood {

namespace detail {

inline const Uncertainty& pool_uncertainty(const Model& model, Task task, const char* call) {
  series_parts(model, SeriesKind::pool, call);
  return uncertainty_of(model, task, call);
}

/// Writes, for each series, the targets that would have each of `scores`.
inline void predict_series_targets(const Model& model, SeriesList x, const Table& case_values,
                                   const std::vector<double>& scores, Span<double> out,
                                   const Execution& execution) {
  check_room(out.size(), x.size(), scores.size());
  for_each_series(
      model, x, case_values, execution,
      [&](SeriesPredictor& predictor, const Signal& signal, std::size_t i, Monitor& monitor) {
        double prediction = 0;
        predictor.predict(model, signal, &prediction, monitor);
        write_targets(
            *model.parts().uncertainty, scores, {&prediction, 1},
            [&](std::size_t, std::size_t f) { return predictor.feature(f); },
            out.data() + i * scores.size());
      });
}

}  // namespace detail

STILLWOOD_FUNC void predict_series_quantiles(const Model& model, SeriesList x,
                                             const Table& case_values, Span<const double> levels,
                                             Span<double> out, const Execution& execution) {
  using namespace detail;
  const Uncertainty& kept = pool_uncertainty(model, Task::regression, "predict_quantiles");
  predict_series_targets(model, x, case_values, quantile_scores(kept, levels), out, execution);
}

STILLWOOD_FUNC void predict_series_interval(const Model& model, SeriesList x,
                                            const Table& case_values, double coverage,
                                            Span<double> out, const Execution& execution) {
  using namespace detail;
  const Uncertainty& kept = pool_uncertainty(model, Task::regression, "predict_interval");
  predict_series_targets(model, x, case_values, interval_scores(kept, coverage), out, execution);
}

STILLWOOD_FUNC void predict_series_set(const Model& model, SeriesList x, const Table& case_values,
                                       double coverage, Span<std::uint8_t> out,
                                       const Execution& execution) {
  using namespace detail;
  const std::vector<double> thresholds =
      set_thresholds(pool_uncertainty(model, Task::classification, "predict_set"), coverage);
  check_room(out.size(), x.size(), model.width());
  const std::optional<Novelty>& novelty = model.series()->novelty;
  for_each_series(
      model, x, case_values, execution,
      [&](SeriesPredictor& predictor, const Signal& signal, std::size_t i, Monitor& monitor) {
        double* const probabilities = room(predictor.values, model.width());
        predictor.predict(model, signal, probabilities, monitor);
        write_set(thresholds, probabilities, &out[i * model.width()]);
        if (novelty && predictor.novelty_score(*novelty) > novelty->limit)
          std::fill_n(&out[i * model.width()], model.width(), 1);
      });
}

}  // namespace stillwood
#endif

#include "stillwood/core/unfused_end.inc"
