// The state of a recording that comes in pieces, for any predictor of windows.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "stillwood/predict/predict.hpp"
#include "stillwood/series/predict/running_mean.hpp"
#include "stillwood/series/predict/windows.hpp"

namespace stillwood::detail {

/// Stands for the predictions that one window of samples gives rise to.
inline constexpr std::size_t memory_of_one_window = SIZE_MAX;

struct StreamShape {
  std::size_t n_channels;
  std::size_t window;
  std::size_t step;  ///< The instants from one window that is predicted to the next.
  std::size_t width;
  bool probabilities;
  bool novelty = false;  ///< Whether the classifier writes that after each window's values.
};

/// The shape of a stream over a model that reads series so. See StreamOptions.
inline StreamShape stream_shape(const SeriesParts& parts, std::optional<std::size_t> window,
                                std::size_t step, std::size_t width, bool probabilities) {
  require(step >= 1 && step <= limits::samples, "step must be from 1 to ", limits::samples,
          " instants; got ", step);
  if (parts.kind == SeriesKind::windows) {
    require(!parts.resampling.points,
            "a stream cannot use a model with resample, which needs the whole series");
    require(window.value_or(parts.min_length) == parts.min_length, "the window of this model is ",
            parts.min_length, " samples, and cannot be changed");
    return {parts.n_channels, parts.min_length, step, width, probabilities};
  }
  require(window || parts.usual_length,
          "this model does not record the length of its training series; give the stream a window");
  const std::size_t length = window ? *window : *parts.usual_length;
  const std::size_t least = parts.resampling.points ? 1 : parts.min_length;
  require(length >= least && length <= limits::samples, "window must be from ", least, " to ",
          limits::samples, " samples for this model; got ", length);
  return {parts.n_channels, length, step, width, probabilities, parts.novelty.has_value()};
}

/// See SeriesStream, whose functions these are.
class WindowStream {
 public:
  WindowStream(const StreamShape& shape, std::optional<std::size_t> memory)
      : shape_(shape), mean_(shape.width, resolved(memory, shape)), ages_(shape.n_channels) {}

  const StreamShape& shape() const { return shape_; }

  void update(const WindowClassifier& classifier, const Table& samples, Span<double> out,
              Span<double> novelties, const Progress& progress) {
    require_whole();
    check_channels(samples, shape_.n_channels, {});
    check_room(out.size(), samples.columns(), shape_.width);
    if (!novelties.empty()) check_room(novelties.size(), samples.columns(), 1);
    for (std::size_t c = 0; c < samples.rows(); ++c) {
      for (std::size_t t = 0; t < samples.columns(); ++t) check_sample(samples(c, t), {}, c, t);
    }
    Monitor monitor(progress);
    interrupted_ = true;
    advance(classifier, samples, out.data(), novelties, monitor);
    interrupted_ = false;
  }

  double novelty() const { return novelty_; }

  void reset() { *this = WindowStream(shape_, mean_.memory()); }

  /// `source` says what predicts the windows. Only a stream that says the same takes the state.
  std::string state(std::string_view source = {}) const {
    require_whole();
    ByteWriter out;
    out.text(settings(source));
    out.count(wait_);
    for (const std::size_t age : ages_) out.count(age);
    out.reals(queue_.samples);
    mean_.write(out);
    if (shape_.novelty) out.real(novelty_);
    out.fixed(crc32(out.bytes()), 4);
    return out.take();
  }

  void restore(std::string_view state, std::string_view source = {}) {
    WindowStream restored(shape_, mean_.memory());
    bool fits = false;
    try {
      fits = restored.read(state, source);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the reader's errors speak of models.
    }
    require(fits, "the state is damaged, or is not that of a ", settings(source));
    *this = std::move(restored);
  }

 private:
  static std::optional<std::size_t> resolved(std::optional<std::size_t> memory,
                                             const StreamShape& shape) {
    if (memory != memory_of_one_window) return memory;
    return std::max<std::size_t>(1, (shape.window + shape.step / 2) / shape.step);
  }

  void require_whole() const {
    require(!interrupted_, "the stream was interrupted and has lost samples; reset it");
  }

  std::string settings(std::string_view source) const {
    return concat("stream with channels=", shape_.n_channels, ", window=", shape_.window,
                  ", step=", shape_.step, ", outputs=", shape_.width,
                  ", memory=", mean_.memory() ? concat(*mean_.memory()) : "none", source);
  }

  bool read(std::string_view state, std::string_view source) {
    ByteReader in(state);
    if (in.text() != settings(source)) return false;
    wait_ = in.count(shape_.step - 1);
    for (std::size_t& age : ages_) age = in.count(shape_.window);
    queue_.samples = in.reals();
    for (const double value : queue_.samples) check_sample(value, {}, 0, 0);
    const std::size_t size = queue_.samples.size();
    if (!mean_.read(in)) return false;
    if (shape_.novelty) novelty_ = in.real();
    return size % shape_.n_channels == 0 && size / shape_.n_channels <= shape_.window &&
           in.fixed(4) == crc32(state.substr(0, state.size() - 4)) && in.at_end();
  }

  void advance(const WindowClassifier& classifier, const Table& samples, double* out,
               Span<double> novelties, Monitor& monitor) {
    const std::size_t window = shape_.window;
    std::vector<double>& recent = queue_.samples;
    std::size_t n_written = 0;
    const auto write_until = [&](std::size_t end) {
      for (; n_written < end; ++n_written) {
        if (!novelties.empty()) novelties[n_written] = novelty_;
        for (std::size_t k = 0; k < shape_.width; ++k)
          *out++ = shape_.probabilities ? std::clamp(mean_.mean(k), 0.0, 1.0) : mean_.mean(k);
      }
    };
    const auto flush = [&](std::size_t end) {
      queue_.flush(classifier, ages_.size(), monitor, [&](std::size_t i, const double* values) {
        write_until(ends_[i]);
        mean_.add(values);
        if (shape_.novelty) novelty_ = values[shape_.width];
      });
      write_until(end);
      ends_.clear();
      const auto kept = static_cast<std::ptrdiff_t>(std::min(recent.size(), window * ages_.size()));
      recent.erase(recent.begin(), recent.end() - kept);
    };
    for (std::size_t t = 0; t < samples.columns(); ++t) {
      monitor.poll_after(ages_.size());
      for (std::size_t c = 0; c < ages_.size(); ++c) {
        if (ages_[c] == 0 || ages_[c] == window || std::isnan(samples(c, t))) continue;
        flush(t);  // Earlier windows must not see this sample.
        bridge(c, samples(c, t));
      }
      if (!append(samples, t)) {
        flush(t);
        recent.clear();
        mean_.clear();
        novelty_ = not_a_number;
        wait_ = 0;
      }
      const std::size_t length = recent.size() / ages_.size();
      if (length < window) continue;
      if (std::exchange(wait_, (wait_ == 0 ? shape_.step : wait_) - 1) > 0) continue;
      queue_.starts.push_back(length - window);
      ends_.push_back(t);
      if (ends_.size() == classifier.block_size) flush(t + 1);
    }
    flush(samples.columns());
  }

  /// Redraws a channel's open gap, which has repeated its last value, as a line to `next`.
  void bridge(std::size_t channel, double next) {
    std::vector<double>& recent = queue_.samples;
    const std::size_t length = recent.size() / ages_.size();
    const std::size_t age = ages_[channel];
    for (std::size_t back = 1; back <= std::min(age, length); ++back) {
      double& held = recent[(length - back) * ages_.size() + channel];
      const double line = next + (held - next) * real(back) / real(age + 1);
      if (!std::isnan(held)) held = std::clamp(line, std::min(held, next), std::max(held, next));
    }
  }

  /// Takes one instant. Returns whether the window that ends there holds any sample.
  bool append(const Table& samples, std::size_t t) {
    const std::size_t window = shape_.window;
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

  StreamShape shape_;
  RunningMean mean_;
  WindowQueue queue_;
  std::vector<std::size_t> ends_;  // The instant of the piece at which each queued window ends.
  std::vector<std::size_t> ages_;  // The instants since each channel's last sample, up to a window.
  std::size_t wait_ = 0;           // The full windows to pass over before the next is predicted.
  double novelty_ = not_a_number;  // Of the last window that was predicted.
  bool interrupted_ = false;
};

}  // namespace stillwood::detail
