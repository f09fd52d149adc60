// What a pattern forest has learned, and why it predicts what it does.
#include <string>

#include "series_bridge.hpp"
#include "stillwood/inspect/series_text.hpp"
#include "stillwood/series/explain/explanation.hpp"

using namespace stillwood;
using namespace stillwood::c;

namespace {

const Schema& case_schema_of(const stillwood_model* model, size_t column) {
  const SeriesParts& parts = detail::series_parts(model_of(model));
  check_index(column, parts.n_case_values(), "column");
  return parts.case_schema;
}

void deliver_words(const std::string& text, char* out, size_t capacity, size_t* size) {
  deliver(text.size() + 1, [&](size_t i) { return text[i]; }, out, capacity, size);
}

}  // namespace

stillwood_status stillwood_model_case_values(const stillwood_model* model, size_t* count) {
  return guard(
      [&] { *non_null(count, "count") = detail::series_parts(model_of(model)).n_case_values(); });
}

stillwood_status stillwood_model_case_value_name(const stillwood_model* model, size_t column,
                                                 const char** name) {
  return guard([&] {
    const std::vector<std::string>& names = case_schema_of(model, column).feature_names;
    *non_null(name, "name") = names.empty() ? nullptr : names[column].c_str();
  });
}

stillwood_status stillwood_model_case_value_code(const stillwood_model* model, size_t column,
                                                 const char* name, int32_t* code) {
  return guard([&] {
    const Feature& feature = case_schema_of(model, column).features[column];
    require(!feature.categories.empty(), "case value ", column, " has no named categories");
    const std::optional<size_t> found = feature.code_of(non_null(name, "name"));
    *non_null(code, "code") = found ? static_cast<int32_t>(*found) : -1;
  });
}

stillwood_status stillwood_case_value_importances(const stillwood_model* model, double* out,
                                                  size_t capacity) {
  return guard([&] { deliver(case_value_importances(model_of(model)), out, capacity); });
}

stillwood_status stillwood_explain_series(const stillwood_model* model,
                                          const stillwood_table* series,
                                          const stillwood_table* case_values, double* out,
                                          size_t capacity, size_t* size) {
  return guard([&] {
    const SeriesExplanation found =
        explain_series(model_of(model), table_of(series, "series"), case_values_of(case_values));
    std::vector<double> rows = found.base;
    rows.insert(rows.end(), found.case_values.begin(), found.case_values.end());
    rows.insert(rows.end(), found.values.begin(), found.values.end());
    deliver_all(rows, out, capacity, size);
  });
}

stillwood_status stillwood_explain_frequencies(const stillwood_model* model,
                                               const stillwood_table* series,
                                               const stillwood_table* case_values, int of_envelope,
                                               double* out, size_t capacity, size_t* size) {
  return guard([&] {
    const SeriesExplanation found =
        explain_series(model_of(model), table_of(series, "series"), case_values_of(case_values));
    const FrequencyShares& shares = of_envelope != 0 ? found.envelope : found.spectrum;
    const size_t width = found.base.size();
    std::vector<double> rows;
    for (size_t i = 0; i < shares.amplitudes.size(); ++i) {
      rows.push_back(static_cast<double>(i % shares.n_bins) * shares.step);
      rows.push_back(shares.amplitudes[i]);
      rows.insert(rows.end(), &shares.values[i * width], &shares.values[i * width] + width);
    }
    deliver_all(rows, out, capacity, size);
  });
}

stillwood_status stillwood_describe_motif(const stillwood_model* model, size_t motif, char* out,
                                          size_t capacity, size_t* size) {
  return guard([&] { deliver_words(describe_motif(model_of(model), motif), out, capacity, size); });
}

stillwood_status stillwood_feature_values(const stillwood_model* model,
                                          const stillwood_table* series, size_t size,
                                          const stillwood_execution* execution, double* out,
                                          size_t capacity) {
  return stillwood_case_feature_values(model, series, size, nullptr, execution, out, capacity);
}

stillwood_status stillwood_case_feature_values(const stillwood_model* model,
                                               const stillwood_table* series, size_t size,
                                               const stillwood_table* case_values,
                                               const stillwood_execution* execution, double* out,
                                               size_t capacity) {
  return guard([&] {
    with_series(series, size, [&](SeriesList x) {
      feature_values(model_of(model), x, case_values_of(case_values), span_of(out, capacity, "out"),
                     execution_of(execution));
    });
  });
}

stillwood_status stillwood_describe_feature(const stillwood_model* model, size_t feature, char* out,
                                            size_t capacity, size_t* size) {
  return guard([&] {
    check_index(feature, model_of(model).n_features(), "feature");
    deliver_words(feature_name(model_of(model), feature), out, capacity, size);
  });
}

stillwood_status stillwood_time_importances(const stillwood_model* model, size_t n_bins,
                                            double* out, size_t capacity) {
  return guard([&] { deliver(time_importances(model_of(model), n_bins), out, capacity); });
}

stillwood_status stillwood_model_motifs(const stillwood_model* model, stillwood_motif* out,
                                        size_t capacity, size_t* size) {
  return guard([&] {
    const std::vector<double> importances = motif_importances(model_of(model));
    const auto motif_at = [&](size_t m) {
      const Motif& motif = model_of(model).series()->pool.motifs[m];
      const Frame& frame = motif.frame;
      return stillwood_motif{
          name_of(frame.view), name_of(frame.invariance), frame.channel, frame.n_points,
          frame.width,         motif.levels.data(),       importances[m]};
    };
    deliver(importances.size(), motif_at, out, capacity, size);
  });
}

stillwood_status stillwood_match_motif(const stillwood_model* model, size_t motif,
                                       const stillwood_table* series, double* distance,
                                       size_t* start) {
  return guard([&] {
    const MotifMatch match = match_motif(model_of(model), motif, table_of(series, "series"));
    *non_null(distance, "distance") = match.distance;
    *non_null(start, "start") = match.start;
  });
}
