// Progress and cancellation. Only the thread that made the call ever runs the callback; workers
// watch a flag.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <thread>
#include <utility>

#include "stillwood/core/error.hpp"

namespace stillwood {

/// Called on the calling thread about twenty times a second. Return false to cancel.
using Progress = std::function<bool(std::size_t done, std::size_t total)>;

namespace detail {

class Monitor {
 public:
  static constexpr std::chrono::milliseconds interval{50};

  explicit Monitor(Progress progress = {}) : progress_(std::move(progress)) {}

  void expect(std::size_t steps) { total_ += steps; }

  void advance(std::size_t steps = 1) {
    done_ += steps;
    poll();
  }

  /// Throws if the call has been cancelled. Costs a clock reading at most.
  void poll() {
    if (progress_ && std::this_thread::get_id() == owner_ && Clock::now() >= next_report_) report();
    if (stopped_) throw Error(ErrorKind::cancelled, "cancelled");
  }

  /// Polls if `rows`, the size of the step at hand, makes that worth its cost.
  void poll_after(std::size_t rows) {
    if (rows >= 512) poll();
  }

  /// The last report, with all steps done.
  void finish() {
    done_ = total_.load();
    next_report_ = {};
    poll();
  }

  void stop() { stopped_ = true; }

 private:
  using Clock = std::chrono::steady_clock;

  void report() {
    if (stopped_) return;
    if (!progress_(std::min(done_.load(), total_.load()), total_)) stop();
    next_report_ = Clock::now() + interval;
  }

  Progress progress_;
  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point next_report_{};
  std::atomic<std::size_t> done_{0};
  std::atomic<std::size_t> total_{0};
  std::atomic<bool> stopped_{false};
};

}  // namespace detail
}  // namespace stillwood
