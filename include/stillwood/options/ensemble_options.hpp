// The options on an ensemble's size, on the sample of each tree, and on how the trees are joined.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/options/descriptor.hpp"

namespace stillwood {

enum class Perturbation : std::uint8_t { none, wagging, smearing, flipping };
/// Whether a tree of an ensemble gives its probabilities, or one vote for its best class.
enum class Voting : std::uint8_t { soft, hard };

struct EnsembleOptions {
  TreeCount n_estimators = 1;
  bool bootstrap = false;
  bool replace = true;
  std::optional<Amount> max_samples;
  Perturbation perturbation = Perturbation::none;
  std::optional<double> perturbation_strength;
  bool fixed_structure = false;
  Voting voting = Voting::soft;

  Amount chosen_max_samples() const { return max_samples.value_or(replace ? 1.0 : 0.5); }
  double chosen_perturbation_strength() const {
    return perturbation_strength.value_or(perturbation == Perturbation::smearing ? 1 : 0.25);
  }
};

namespace detail {

template <>
inline Names names_of<Perturbation>() {
  return {"none", "wagging", "smearing", "flipping"};
}
template <>
inline Names names_of<Voting>() {
  return {"soft", "hard"};
}

inline Range tree_count_range(const EnsembleOptions& o, const Purpose& purpose) {
  if (!(learners::boosted | learners::pooled).has(purpose))
    return count_up_to(o.n_estimators, limits::trees);
  return count_up_to(o.n_estimators.value.value_or(1), limits::trees, "auto or ");
}

inline Range max_samples_range(const EnsembleOptions& o, const Purpose&) {
  return {amount_ok(o.chosen_max_samples(), 1, o.replace ? largest : 1),
          "none, a count of at least 1 or a positive fraction (at most 1 without replacement)"};
}

inline Range perturbation_range(const EnsembleOptions& o, const Purpose& purpose) {
  if (purpose.task == Task::regression)
    return {o.perturbation != Perturbation::flipping, "none, wagging or smearing for regression"};
  return {o.perturbation != Perturbation::smearing, "none, wagging or flipping for classification"};
}

inline Range perturbation_strength_range(const EnsembleOptions& o, const Purpose& purpose) {
  return number_up_to(o.perturbation_strength.value_or(0),
                      purpose.task == Task::regression ? 100 : 1, "none or ");
}

inline bool draws_rows(const EnsembleOptions& o) { return o.bootstrap; }

inline bool has_perturbation_strength(const EnsembleOptions& o) {
  return o.perturbation == Perturbation::smearing || o.perturbation == Perturbation::flipping;
}

template <>
inline const std::vector<Descriptor<EnsembleOptions>>& descriptors() {
  using Group = EnsembleOptions;
  using namespace learners;
  static const std::vector<Descriptor<Group>> table = {
      option<&Group::n_estimators>("n_estimators", forests | adaboost | soft | boosted | pooled,
                                   tree_count_range)
          .by_default(forests | soft | blended, "100")
          .by_default(adaboost, "50")
          .by_default(boosted | pooled, "auto"),
      choice<&Group::bootstrap>("bootstrap", forests).by_default(bagged | boosted, "true"),
      choice<&Group::replace>("replace", bagged)
          .by_default(boosted, "false")
          .only_with("bootstrap=true", draws_rows),
      option<&Group::max_samples>("max_samples", forests | boosted, max_samples_range)
          .by_default(boosted, "0.8")
          .only_with("bootstrap=true", draws_rows),
      option<&Group::perturbation>("perturbation", bagged, perturbation_range),
      option<&Group::perturbation_strength>("perturbation_strength", bagged,
                                            perturbation_strength_range)
          .only_with("perturbation='smearing' or 'flipping'", has_perturbation_strength),
      choice<&Group::fixed_structure>("fixed_structure", bagged),
      choice<&Group::voting>("voting", bagged.classifying()).by_default(adaboost, "hard"),
  };
  return table;
}

}  // namespace detail

}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
