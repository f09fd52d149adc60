// Class probabilities along a long or growing recording (Geurts, 2002, section 11.3.6).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "stillwood/predict/predict.hpp"
#include "stillwood/predict/series_predictor.hpp"

namespace stillwood {

namespace detail {

/// The mean of the last rows that were added, or of all.
class RunningMean {
 public:
  RunningMean(std::size_t width, std::optional<std::size_t> memory)
      : memory_(memory), sums_(width) {
    require(memory.value_or(1) >= 1, "memory must be none or at least 1 window; got 0");
  }

  void add(const double* row, double* mean) {
    const std::size_t width = sums_.size();
    if (memory_ && n_rows_ < *memory_) kept_.resize(kept_.size() + width);
    double* const oldest = memory_ ? &kept_[n_rows_ % *memory_ * width] : nullptr;
    for (std::size_t k = 0; k < width; ++k) {
      sums_[k] += row[k] - (oldest == nullptr ? 0 : std::exchange(oldest[k], row[k]));
    }
    ++n_rows_;
    if (memory_ && n_rows_ % *memory_ == 0) {  // Summed afresh, so that rounding cannot build up.
      std::fill(sums_.begin(), sums_.end(), 0.0);
      for (std::size_t i = 0; i < kept_.size(); ++i) sums_[i % width] += kept_[i];
    }
    const double count = real(std::min(n_rows_, memory_.value_or(n_rows_)));
    for (std::size_t k = 0; k < width; ++k) mean[k] = std::clamp(sums_[k] / count, 0.0, 1.0);
  }

 private:
  std::optional<std::size_t> memory_;
  std::vector<double> sums_;
  std::vector<double> kept_;
  std::size_t n_rows_ = 0;
};

}  // namespace detail

/// Runs a segment-and-combine model over a recording that comes in pieces of any size. No result
/// depends on later samples, so a gap repeats the last value; before the first, it stays missing.
class SeriesStream {
 public:
  /// Each result is the mean over the last `memory` windows, or over all so far.
  explicit SeriesStream(Model model, std::optional<std::size_t> memory = std::nullopt)
      : model_(std::move(model)), mean_(model_.width(), memory) {
    const SeriesParts& parts = detail::series_parts(model_, SeriesKind::windows, "a stream");
    detail::require(!parts.resampling.points,
                    "a stream cannot use a model with resample, which needs the whole series");
  }

  const Model& model() const { return model_; }

  /// Writes the class probabilities at each new instant; NaN until one window is full. Bad samples
  /// leave the stream as it was. A cancelled call ends it.
  void update(const Table& samples, Span<double> out, const Progress& progress = {}) {
    const std::size_t n_channels = model_.series()->n_channels;
    detail::require(!interrupted_,
                    "the stream was interrupted and has lost samples; start another");
    detail::check_channels(samples, n_channels, {});
    detail::check_room(out.size(), samples.columns(), model_.width());
    for (std::size_t c = 0; c < n_channels; ++c) {
      for (std::size_t t = 0; t < samples.columns(); ++t)
        detail::check_sample(samples(c, t), {}, c, t);
    }
    detail::Monitor monitor(progress);
    interrupted_ = true;
    for (std::size_t first = 0; first < samples.columns(); first += piece) {
      advance(samples, first, std::min(piece, samples.columns() - first),
              &out[first * model_.width()], monitor);
    }
    interrupted_ = false;
  }

 private:
  static constexpr std::size_t piece = 4096;

  void advance(const Table& samples, std::size_t first, std::size_t size, double* out,
               detail::Monitor& monitor) {
    const std::size_t n_channels = samples.rows();
    const std::size_t window = model_.series()->min_length;
    const std::size_t width = model_.width();
    for (std::size_t t = first; t < first + size; ++t) {
      for (std::size_t c = 0; c < n_channels; ++c) {
        const double value = samples(c, t);
        const bool held = std::isnan(value) && recent_.size() >= n_channels;
        recent_.push_back(held ? recent_[recent_.size() - n_channels] : value);
      }
    }
    // At most one window was kept from before, and that one has been counted.
    const std::size_t length = recent_.size() / n_channels;
    const std::size_t n_windows = length < window ? 0 : std::min(size, length - window + 1);
    std::fill_n(out, (size - n_windows) * width, detail::not_a_number);
    if (n_windows == 0) return;
    const Table all = detail::windows_of(recent_.data(), length, n_channels, window);
    predictor_.predict_windows(model_, all.slice(all.rows() - n_windows, n_windows), monitor,
                               [&](std::size_t i, const double* values) {
                                 mean_.add(values, out + (size - n_windows + i) * width);
                               });
    recent_.erase(recent_.begin(), recent_.end() - static_cast<std::ptrdiff_t>(all.columns()));
  }

  Model model_;
  detail::RunningMean mean_;
  detail::SeriesPredictor predictor_;
  std::vector<double> recent_;  // Interleaved.
  bool interrupted_ = false;
};

}  // namespace stillwood
