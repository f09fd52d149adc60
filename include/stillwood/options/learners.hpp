// The learners by name, and sets of them.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/model/schema.hpp"
#include "stillwood/options/option_text.hpp"

namespace stillwood {

enum class Learner : std::uint8_t {
  decision_tree,
  random_forest,
  extra_trees,
  adaboost_m1,
  soft_forest,
  segment_and_combine,
  pattern_tree,
  pattern_forest,
  boosted_trees,
  auto_forest,
  boosted_ranker,
  boosted_survival,
  novelty_detector
};

/// What options are for.
struct Purpose {
  Learner learner;
  Task task;
};

namespace detail {

template <>
inline Names names_of<Learner>() {
  return {"decision_tree",   "random_forest",       "extra_trees",    "adaboost_m1",
          "soft_forest",     "segment_and_combine", "pattern_tree",   "pattern_forest",
          "boosted_trees",   "auto_forest",         "boosted_ranker", "boosted_survival",
          "novelty_detector"};
}
template <>
inline Names names_of<Task>() {
  return {"classification", "regression"};
}

/// A set of pairs of a learner and a task.
class Learners {
 public:
  /// One learner, for both tasks.
  constexpr Learners(Learner learner) : bits_(std::uint64_t{3} << place(learner)) {}

  constexpr bool has(const Purpose& purpose) const {
    return ((bits_ >> (place(purpose.learner) + static_cast<int>(purpose.task))) & 1) != 0;
  }
  constexpr Learners operator|(Learners other) const { return Learners(bits_ | other.bits_); }
  constexpr Learners classifying() const { return Learners(bits_ & first_task); }
  constexpr Learners regressing() const { return Learners(bits_ & ~first_task); }

 private:
  static constexpr std::uint64_t first_task = 0x5555555555555555U;  // Two bits a learner.
  static constexpr int place(Learner learner) { return 2 * static_cast<int>(learner); }
  explicit constexpr Learners(std::uint64_t bits) : bits_(bits) {}

  std::uint64_t bits_;
};

namespace learners {
inline constexpr Learners tree = Learner::decision_tree;
inline constexpr Learners bagged = Learner::random_forest;
inline constexpr Learners extra = Learner::extra_trees;
inline constexpr Learners adaboost = Learner::adaboost_m1;
inline constexpr Learners soft = Learner::soft_forest;
inline constexpr Learners booster = Learner::boosted_trees;
inline constexpr Learners ranker = Learner::boosted_ranker;
inline constexpr Learners survival = Learner::boosted_survival;
inline constexpr Learners blended = Learner::auto_forest;
inline constexpr Learners windows = Learner::segment_and_combine;
inline constexpr Learners patterns = Learner::pattern_tree;
inline constexpr Learners pooled = Learner::pattern_forest;
inline constexpr Learners detector = Learner::novelty_detector;

inline constexpr Learners forests = bagged | extra;
inline constexpr Learners boosted = booster | ranker | survival;
inline constexpr Learners single = tree | patterns;
/// Those with scikit-learn's size limits.
inline constexpr Learners classic = single | forests;
inline constexpr Learners softenable = tree | forests | adaboost | soft;
inline constexpr Learners of_series = windows | patterns | pooled | detector;
inline constexpr Learners of_text = boosted | blended;
inline constexpr Learners of_tables = softenable | of_text;
inline constexpr Learners all = of_tables | of_series;
/// Those that do not regress.
inline constexpr Learners of_classes = adaboost | windows | patterns;
inline constexpr Learners of_orders = ranker | survival;
/// Those that do not classify.
inline constexpr Learners of_numbers = of_orders | detector;
}  // namespace learners

}  // namespace detail

inline bool takes_series(Learner learner) {
  return detail::learners::of_series.has({learner, Task::classification});
}

}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
