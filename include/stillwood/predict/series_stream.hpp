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

  void clear() {
    std::fill(sums_.begin(), sums_.end(), 0.0);
    kept_.clear();
    n_rows_ = 0;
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

/// The state of a recording that comes in pieces, for any classifier of windows.
class WindowStream {
 public:
  WindowStream(const SeriesParts& parts, std::size_t width, std::optional<std::size_t> memory)
      : mean_(width, memory), ages_(parts.n_channels) {
    require(!parts.resampling.points,
            "a stream cannot use a model with resample, which needs the whole series");
  }

  /// See SeriesStream::update.
  void update(const WindowClassifier& classifier, const Table& samples, Span<double> out,
              const Progress& progress) {
    require(!interrupted_, "the stream was interrupted and has lost samples; start another");
    check_channels(samples, ages_.size(), {});
    check_room(out.size(), samples.columns(), classifier.width);
    for (std::size_t c = 0; c < samples.rows(); ++c) {
      for (std::size_t t = 0; t < samples.columns(); ++t) check_sample(samples(c, t), {}, c, t);
    }
    Monitor monitor(progress);
    interrupted_ = true;
    advance(classifier, samples, out.data(), monitor);
    interrupted_ = false;
  }

 private:
  void advance(const WindowClassifier& classifier, const Table& samples, double* out,
               Monitor& monitor) {
    const std::size_t window = classifier.window;
    const std::size_t width = classifier.width;
    std::vector<double>& recent = queue_.samples;
    // The windows in the queue end at the instants just before `end`, one at each.
    const auto flush = [&](std::size_t end) {
      double* const first = out + (end - queue_.starts.size()) * width;
      queue_.flush(classifier, ages_.size(), monitor, [&](std::size_t i, const double* values) {
        mean_.add(values, first + i * width);
      });
      const auto kept = static_cast<std::ptrdiff_t>(std::min(recent.size(), window * ages_.size()));
      recent.erase(recent.begin(), recent.end() - kept);
    };
    for (std::size_t t = 0; t < samples.columns(); ++t) {
      monitor.poll_after(ages_.size());
      if (!append(samples, t, window)) {
        flush(t);
        recent.clear();
        mean_.clear();
      }
      const std::size_t length = recent.size() / ages_.size();
      if (length < window) {
        std::fill_n(out + t * width, width, not_a_number);
        continue;
      }
      queue_.starts.push_back(length - window);
      if (queue_.starts.size() == classifier.block_size) flush(t + 1);
    }
    flush(samples.columns());
  }

  /// Takes one instant. Returns whether the window that ends there holds any sample.
  bool append(const Table& samples, std::size_t t, std::size_t window) {
    std::vector<double>& recent = queue_.samples;
    bool alive = false;
    for (std::size_t c = 0; c < ages_.size(); ++c) {
      const double value = samples(c, t);
      ages_[c] = std::isnan(value) ? std::min(ages_[c] + 1, window) : 0;
      const bool held = ages_[c] > 0 && ages_[c] < window && recent.size() >= ages_.size();
      recent.push_back(held ? recent[recent.size() - ages_.size()] : value);
      alive |= ages_[c] < window;
    }
    return alive;
  }

  RunningMean mean_;
  WindowQueue queue_;
  std::vector<std::size_t> ages_;  // The instants since each channel's last sample, up to a window.
  bool interrupted_ = false;
};

}  // namespace detail

/// Runs a segment-and-combine model over a recording that comes in pieces of any size. No result
/// depends on later samples, so a gap repeats its channel's last value. A channel with no sample
/// in a whole window is missing; when all are, the stream starts anew.
class SeriesStream {
 public:
  /// Enough to steady the result, while it follows a change of class within a few instants.
  static constexpr std::size_t default_memory = 8;

  /// Each result is the mean over the last `memory` windows, or with nullopt over all so far.
  explicit SeriesStream(Model model, std::optional<std::size_t> memory = default_memory)
      : model_(std::move(model)),
        stream_(detail::series_parts(model_, SeriesKind::windows, "a stream"), model_.width(),
                memory) {}

  const Model& model() const { return model_; }

  /// Writes the class probabilities at each new instant; NaN until one window is full, at the start
  /// and after a window with no sample. Bad samples leave the stream as it was. A cancelled call
  /// ends it.
  void update(const Table& samples, Span<double> out, const Progress& progress = {}) {
    stream_.update(predictor_.window_classifier(model_), samples, out, progress);
  }

 private:
  Model model_;
  detail::WindowStream stream_;
  detail::SeriesPredictor predictor_;
};

}  // namespace stillwood
