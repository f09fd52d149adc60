// All that is known of one option: its name, the learners that have it, its defaults, the values
// that it accepts, and what else must be set for it to take effect.
//
// Options come in groups. A group is a struct, whose initialisers are the usual defaults, and one
// table of descriptors, `descriptors<Group>()`.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "stillwood/core/math.hpp"
#include "stillwood/options/learners.hpp"
#include "stillwood/options/option_text.hpp"

namespace stillwood::detail {

/// Whether an option's value is accepted, and the words for those that are.
struct Range {
  bool holds;
  std::string accepted;
};

template <class Group>
struct Descriptor {
  using Check = Range (*)(const Group&, const Purpose&);
  using Condition = bool (*)(const Group&);

  /// Gives some learners another default. A later one overrides an earlier.
  Descriptor& by_default(Learners some, const char* text) {
    defaults.emplace_back(some, text);
    return *this;
  }

  /// Refuses any value but the default, unless `has_effect`.
  Descriptor& only_with(const char* words, Condition has_effect) {
    condition = words;
    takes_effect = has_effect;
    return *this;
  }

  std::string_view name;
  Learners learners;
  Check range;
  bool (*read)(std::string_view text, Group&);  ///< A refused text changes nothing.
  std::string (*write)(const Group&);
  std::vector<std::pair<Learners, const char*>> defaults{};
  const char* condition = nullptr;
  Condition takes_effect = nullptr;
};

template <class Group>
const std::vector<Descriptor<Group>>& descriptors();

template <class Pointer>
struct FieldOf;

template <class Owner, class Value>
struct FieldOf<Value Owner::*> {
  using Group = Owner;
  using Type = Value;
};

/// The descriptor of a field, such as `option<&SizeOptions::max_depth>("max_depth", ...)`.
template <auto Field, class Group = typename FieldOf<decltype(Field)>::Group>
Descriptor<Group> option(std::string_view name, Learners learners,
                         typename Descriptor<Group>::Check range) {
  const auto read = [](std::string_view text, Group& group) {
    auto value = group.*Field;
    if (!read_option(text, value)) return false;
    std::swap(group.*Field, value);
    return true;
  };
  return {name, learners, range, read,
          [](const Group& group) { return option_text(group.*Field); }};
}

/// The same for an enum or a bool, all of whose values are accepted.
template <auto Field, class Group = typename FieldOf<decltype(Field)>::Group>
Descriptor<Group> choice(std::string_view name, Learners learners) {
  return option<Field>(name, learners, [](const Group&, const Purpose&) {
    return Range{true, OptionText<typename FieldOf<decltype(Field)>::Type>::choices()};
  });
}

inline bool between(double value, double low, double high) { return value >= low && value <= high; }

inline bool all_at_least_zero(const std::vector<double>& values) {
  return std::all_of(values.begin(), values.end(), [](double v) { return between(v, 0, largest); });
}

inline Range number_up_to(double value, double most = largest, const char* others = "") {
  return {between(value, 0, most), most == largest ? concat(others, "a finite number of at least 0")
                                                   : concat(others, "a number from 0 to ", most)};
}

inline Range count_up_to(std::size_t count, std::size_t most, const char* others = "") {
  return {count >= 1 && count <= most, concat(others, "a count from 1 to ", most)};
}

inline Range none_or_count(const std::optional<std::size_t>& count, std::size_t least) {
  return {count.value_or(least) >= least, concat("none or a count of at least ", least)};
}

inline bool amount_ok(const Amount& amount, double least_count, double most_fraction = 1) {
  return amount.is_fraction ? amount.value > 0 && amount.value <= most_fraction
                            : amount.value >= least_count;
}

}  // namespace stillwood::detail
