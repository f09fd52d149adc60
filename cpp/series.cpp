#include "stillwood/predict/series.hpp"

#include "series_bridge.hpp"
#include "stillwood/inspect/series_importances.hpp"
#include "stillwood/inspect/series_text.hpp"
#include "stillwood/options/options.hpp"
#include "stillwood/signal/channels.hpp"

using namespace stillwood;
using namespace stillwood::c;

struct stillwood_stream {
  SeriesStream stream;
};

namespace {

std::optional<size_t> unless_zero(size_t count) {
  return count == 0 ? std::nullopt : std::optional(count);
}

Pattern pattern_of(Span<const stillwood_segment> segments) {
  std::vector<Pattern::Part> parts;
  for (const stillwood_segment& segment : segments) {
    if (segment.part == parts.size()) parts.emplace_back();
    require(!parts.empty() && segment.part == parts.size() - 1,
            "a pattern's parts must be numbered from 0, in order; got part ", segment.part);
    parts.back().push_back({segment.length, segment.level});
  }
  return Pattern(std::move(parts));
}

/// Calls `task` with the series as a list, which for a single one takes no allocation.
template <class Task>
void with_series(const stillwood_table* series, size_t size, Task task) {
  if (size == 1) {
    const Table one = table_of(series, "series");
    return task(SeriesList(&one, 1));
  }
  const std::vector<Table> all = tables_of(series, size);
  task(SeriesList(all));
}

}  // namespace

stillwood_status stillwood_resample(const stillwood_table* series, size_t points,
                                    const char* method, double* out, size_t capacity,
                                    size_t* size) {
  return guard([&] {
    Resampling resampling{unless_zero(points)};
    require(detail::read_option(non_null(method, "method"), resampling.method),
            "method must be interpolate or mean; got '", method, "'");
    deliver_all(resample(table_of(series, "series"), resampling), out, capacity, size);
  });
}

stillwood_status stillwood_piecewise_constant(const stillwood_table* series, size_t n_segments,
                                              stillwood_segment* out, size_t capacity,
                                              size_t* size) {
  return guard([&] {
    std::vector<stillwood_segment> segments;
    append_segments(
        Pattern({piecewise_constant(table_of(series, "series"), {unless_zero(n_segments)})}),
        segments);
    deliver_all(segments, out, capacity, size);
  });
}

stillwood_status stillwood_pattern_match(const stillwood_segment* pattern, size_t n_segments,
                                         const stillwood_table* series, double* distance,
                                         size_t* starts, size_t capacity) {
  return guard([&] {
    const Match match =
        pattern_of(span_of(pattern, n_segments, "pattern")).match(table_of(series, "series"));
    *non_null(distance, "distance") = match.distance;
    deliver_beside(match.starts, starts, capacity, "starts");
  });
}

stillwood_status stillwood_predict_series(const stillwood_model* model,
                                          const stillwood_table* series, size_t size,
                                          const stillwood_execution* execution, double* out,
                                          size_t capacity) {
  return guard([&] {
    with_series(series, size, [&](SeriesList x) {
      predict_series(model_of(model), x, span_of(out, capacity, "out"), execution_of(execution));
    });
  });
}

stillwood_status stillwood_predict_series_classes(const stillwood_model* model,
                                                  const stillwood_table* series, size_t size,
                                                  const stillwood_execution* execution,
                                                  int32_t* out, size_t capacity) {
  return guard([&] {
    with_series(series, size, [&](SeriesList x) {
      predict_series_classes(model_of(model), x, span_of(out, capacity, "out"),
                             execution_of(execution));
    });
  });
}

stillwood_status stillwood_model_describe_series(const stillwood_model* model,
                                                 stillwood_series_info* info) {
  return guard([&] {
    *non_null(info, "info") = {};
    if (const SeriesParts* parts = model_of(model).series()) {
      *info = {parts->n_channels, parts->min_length, parts->resampling.points.value_or(0)};
    }
  });
}

stillwood_status stillwood_model_channel_name(const stillwood_model* model, size_t channel,
                                              const char** name) {
  return guard([&] {
    const SeriesParts& parts = detail::series_parts(model_of(model));
    check_index(channel, parts.n_channels, "channel");
    *non_null(name, "name") =
        parts.channel_names.empty() ? nullptr : parts.channel_names[channel].c_str();
  });
}

stillwood_status stillwood_model_check_channel_names(const stillwood_model* model,
                                                     const char* const* names, size_t size) {
  return guard([&] {
    const SeriesParts& parts = detail::series_parts(model_of(model));
    require(size == parts.n_channels, "there are ", size, " channel names for ", parts.n_channels,
            " channels");
    check_channel_names(parts.channel_names, names_of(names, size), "the source");
  });
}

stillwood_status stillwood_model_pattern(const stillwood_model* model, size_t feature,
                                         size_t* channel, stillwood_segment* out, size_t capacity,
                                         size_t* size) {
  return guard([&] {
    const SeriesParts& parts =
        detail::series_parts(model_of(model), SeriesKind::patterns, "stillwood_model_pattern");
    check_index(feature, parts.patterns.size(), "feature");
    *non_null(channel, "channel") = parts.patterns[feature].channel;
    std::vector<stillwood_segment> segments;
    append_segments(parts.patterns[feature].pattern, segments);
    deliver_all(segments, out, capacity, size);
  });
}

stillwood_status stillwood_match_path(const stillwood_model* model, const stillwood_table* series,
                                      stillwood_path_step* out, size_t capacity, size_t* size) {
  return guard([&] {
    std::vector<stillwood_path_step> steps;
    for (const PathStep& step : match_path(model_of(model), table_of(series, "series")).steps) {
      const std::vector<size_t>& starts = step.match.starts;
      for (size_t k = 0; k < std::max<size_t>(starts.size(), 1); ++k) {
        steps.push_back({step.node, step.feature, k, starts.empty() ? SIZE_MAX : starts[k],
                         step.match.distance, step.threshold});
      }
    }
    deliver_all(steps, out, capacity, size);
  });
}

stillwood_status stillwood_feature_values(const stillwood_model* model,
                                          const stillwood_table* series, size_t size,
                                          const stillwood_execution* execution, double* out,
                                          size_t capacity) {
  return guard([&] {
    with_series(series, size, [&](SeriesList x) {
      feature_values(model_of(model), x, span_of(out, capacity, "out"), execution_of(execution));
    });
  });
}

stillwood_status stillwood_describe_feature(const stillwood_model* model, size_t feature, char* out,
                                            size_t capacity, size_t* size) {
  return guard([&] {
    check_index(feature, model_of(model).n_features(), "feature");
    const std::string name = feature_name(model_of(model), feature);
    deliver(name.size() + 1, [&](size_t i) { return name[i]; }, out, capacity, size);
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

stillwood_status stillwood_stream_create(const stillwood_model* model, size_t memory,
                                         stillwood_stream** stream) {
  return create(stream, "stream",
                [&] { return SeriesStream(model_of(model), unless_zero(memory)); });
}

void stillwood_stream_free(stillwood_stream* stream) { delete stream; }

stillwood_status stillwood_stream_update(stillwood_stream* stream, const stillwood_table* samples,
                                         double* out, size_t capacity) {
  return guard([&] {
    non_null(stream, "stream")
        ->stream.update(table_of(samples, "samples"), span_of(out, capacity, "out"));
  });
}
