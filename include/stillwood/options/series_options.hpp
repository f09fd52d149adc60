// The options of the learners of series.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/model/model.hpp"
#include "stillwood/options/descriptor.hpp"

namespace stillwood {

struct SeriesOptions {
  std::optional<std::size_t> resample;
  ResampleMethod resample_method = ResampleMethod::interpolate;
  Learner estimator = Learner::extra_trees;  ///< Classifies the windows of segment and combine.
  TextMap estimator_options;                 ///< Its options; by name, "estimator__max_depth".
  Tunable<std::size_t> window;
  std::optional<std::size_t> max_windows = 10000;
  Tunable<std::size_t> n_segments;
  std::size_t max_segments = 16;
  std::size_t n_patterns = 2048;
  std::size_t n_intervals = 5120;
  bool ridge = true;  ///< Whether a pattern forest has its linear member.
  std::optional<std::size_t> max_tests;
  double contamination = 0.01;  ///< The share of normal series that a novelty detector flags.
};

namespace detail {

template <>
inline Names names_of<ResampleMethod>() {
  return {"interpolate", "mean"};
}

inline constexpr std::size_t largest_pool = 1000000;

inline Range estimator_range(const SeriesOptions& o, const Purpose&) {
  return {!takes_series(o.estimator), "a learner for tables, such as extra_trees or decision_tree"};
}

inline Range pattern_count_range(const SeriesOptions& o, const Purpose&) {
  return {o.n_patterns <= largest_pool, concat("a count from 0 to ", largest_pool)};
}

inline Range interval_count_range(const SeriesOptions& o, const Purpose&) {
  return {o.n_intervals <= largest_pool && (o.n_intervals > 0 || o.n_patterns > 0),
          concat("a count from 0 to ", largest_pool, ", and not 0 if n_patterns is")};
}

template <>
inline const std::vector<Descriptor<SeriesOptions>>& descriptors() {
  using Group = SeriesOptions;
  using namespace learners;
  static const std::vector<Descriptor<Group>> table = {
      option<&Group::resample>("resample", of_series,
                               [](const Group& o, const Purpose&) {
                                 return count_up_to(o.resample.value_or(1), limits::resampled,
                                                    "none or ");
                               }),
      choice<&Group::resample_method>("resample_method", of_series)
          .only_with("resample", [](const Group& o) { return o.resample.has_value(); }),
      option<&Group::estimator>("estimator", windows, estimator_range),
      option<&Group::window>("window", windows,
                             [](const Group& o, const Purpose&) {
                               return count_up_to(o.window.value.value_or(1), limits::features,
                                                  "auto or ");
                             }),
      option<&Group::max_windows>(
          "max_windows", windows,
          [](const Group& o, const Purpose&) { return none_or_count(o.max_windows, 1); }),
      option<&Group::n_segments>("n_segments", patterns,
                                 [](const Group& o, const Purpose&) {
                                   return count_up_to(o.n_segments.value.value_or(1), limits::parts,
                                                      "auto or ");
                                 }),
      option<&Group::max_segments>(
          "max_segments", patterns,
          [](const Group& o, const Purpose&) { return count_up_to(o.max_segments, limits::parts); })
          .only_with("n_segments='auto'", [](const Group& o) { return o.n_segments.is_auto(); }),
      option<&Group::n_patterns>("n_patterns", pooled | detector, pattern_count_range)
          .by_default(detector, "128"),
      option<&Group::n_intervals>("n_intervals", pooled | detector, interval_count_range),
      choice<&Group::ridge>("ridge", pooled),
      option<&Group::max_tests>(
          "max_tests", pooled,
          [](const Group& o, const Purpose&) { return none_or_count(o.max_tests, 1); }),
      option<&Group::contamination>("contamination", detector,
                                    [](const Group& o, const Purpose&) {
                                      return Range{between(o.contamination, 1e-9, 0.5),
                                                   "a share from 1e-9 to 0.5"};
                                    }),
  };
  return table;
}

}  // namespace detail

}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
