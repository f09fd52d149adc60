// Predictions along a long or growing recording (Geurts, 2002, section 11.3.6).
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/random.hpp"
#include "stillwood/model/format/format.hpp"
#include "stillwood/series/predict/predictor.hpp"
#include "stillwood/series/predict/window_stream.hpp"

namespace stillwood {

struct StreamOptions {
  /// The samples that a pattern forest reads as one series. By default, its usual length.
  std::optional<std::size_t> window = std::nullopt;
  /// One window in so many is predicted, and the result stands until the next.
  std::size_t step = 1;
  std::vector<double> case_values{};  ///< Those of the recording, if the model takes any.
};

/// Runs a pattern forest, a novelty detector or a segment-and-combine model over a recording that
/// comes in pieces of any size. No result depends on later samples, so a gap repeats its channel's
/// last value until it closes, and is then bridged by a line. A channel with no sample in a whole
/// window is missing; when all are, the stream starts anew.
class SeriesStream {
 public:
  /// Stands for the window divided by the step: the predictions of about one window of samples.
  static constexpr std::size_t default_memory = detail::memory_of_one_window;

  /// Each result is the mean over the last `memory` windows that were predicted, or with nullopt
  /// over all so far.
  explicit SeriesStream(Model model, std::optional<std::size_t> memory = default_memory,
                        StreamOptions options = {})
      : model_(std::move(model)),
        stream_(shape_of(model_, options), memory),
        case_values_(std::move(options.case_values)) {
    detail::check_case_values(*model_.series(), case_values(), 1, "the stream");
  }

  const Model& model() const { return model_; }
  std::size_t window() const { return stream_.shape().window; }

  /// Writes the model's width() values at each new instant; NaN until one window is full, at the
  /// start and after a window with no sample. Bad samples leave the stream as it was. After a
  /// cancelled call it must be reset or restored.
  void update(const Table& samples, Span<double> out, const Progress& progress = {}) {
    update(samples, out, Span<double>(), progress);
  }

  /// The same, and unless `novelties` is empty, `novelty()` as it stands at each new instant.
  void update(const Table& samples, Span<double> out, Span<double> novelties,
              const Progress& progress) {
    if (!novelties.empty()) detail::novelty_of(model_);
    stream_.update(model_.series()->kind == SeriesKind::pool
                       ? predictor_.window_classifier(model_, window(), case_values())
                       : predictor_.window_classifier(model_),
                   samples, out, novelties, progress);
  }

  /// That of the last window that was predicted, as in series_novelty; NaN when the results are.
  double novelty() const {
    detail::novelty_of(model_);
    return stream_.novelty();
  }

  /// Forgets all samples so far.
  void reset() { stream_.reset(); }

  /// What it remembers of the recording, without the model.
  std::string state() const { return stream_.state(source()); }
  /// Goes on from the state of a stream with the same model and options. If that fails, nothing
  /// changes.
  void restore(std::string_view state) { stream_.restore(state, source()); }

  /// For a wrapper that stores the state together with the model.
  detail::WindowStream& windows() { return stream_; }

 private:
  static detail::StreamShape shape_of(const Model& model, const StreamOptions& options) {
    const SeriesParts& parts = detail::series_parts(model);
    detail::require(parts.kind != SeriesKind::patterns,
                    "a stream needs a pattern_forest or segment_and_combine model");
    return detail::stream_shape(parts, options.window, options.step, model.width(),
                                model.task() == Task::classification);
  }

  /// A hash of the model, but for its notes, and of the case values.
  const std::string& source() const {
    if (!source_.empty()) return source_;
    ModelParts parts = model_.parts();
    parts.provenance.notes.clear();
    std::uint64_t hash = 0;
    for (const char byte : to_bytes(Model(std::move(parts))))
      hash = detail::hash_combine(hash, static_cast<unsigned char>(byte));
    for (const double value : case_values_)
      hash = detail::hash_combine(hash, detail::value_bits(value));
    return source_ = detail::concat(", and this model and case values (hash ", hash, ")");
  }

  Table case_values() const { return {case_values_.data(), 1, case_values_.size()}; }

  Model model_;
  detail::WindowStream stream_;
  std::vector<double> case_values_;
  detail::SeriesPredictor predictor_;
  mutable std::string source_;  // Made when first needed. A stream serves one thread at a time.
};

}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
