// The way of one row through one tree, for every kind of test. The fast walks are held to it.
#pragma once

#include <cstddef>

#include "stillwood/core/span.hpp"
#include "stillwood/model/tree.hpp"

namespace stillwood::detail {

/// The value of an oblique test, given a row's standardised features by index.
template <class Standardised>
[[gnu::always_inline]] inline double combine(Span<const ObliqueTerm> terms,
                                             const Standardised& standardised) {
  double sum = 0;
  const auto add = [&](std::size_t j) {
    sum += double{terms[j].weight} * standardised[terms[j].feature];
  };
  constexpr std::size_t usual = 8;
  if (terms.size() == usual) {
#pragma GCC unroll 8
    for (std::size_t j = 0; j < usual; ++j) add(j);
  } else {
    for (std::size_t j = 0; j < terms.size(); ++j) add(j);
  }
  return sum;
}

/// Whether a test sends a row right, given its features and their standardised copies by index.
template <class Values, class Standardised>
bool sends_right(const Tree& tree, const Test& test, const Values& values,
                 const Standardised& standardised) {
  if (test.kind == TestKind::oblique)
    return combine(tree.terms_of(test), standardised) > test.threshold;
  return tree.sends_right(test, values[tree.feature_of(test)]);
}

/// Gives a function of the index the look of an array.
template <class Function>
struct Computed {
  Function at;
  double operator[](std::size_t index) const { return at(index); }
};

template <class Function>
Computed<Function> computed(Function at) {
  return {at};
}

/// The leaf of a row whose features are `value_of(feature)`. Each test on the way asks for its
/// own, and is then told to `visit(test, right)`. Only oblique tests read `features`.
template <class ValueOf, class Visit>
std::size_t route(const Tree& tree, Span<const Feature> features, ValueOf value_of, Visit visit) {
  const auto values = computed([&](std::size_t f) { return value_of(f); });
  const auto standardised =
      computed([&](std::size_t f) { return features[f].standardised(value_of(f)); });
  NodeRef node = tree.root();
  while (!is_leaf(node)) {
    const Test& test = tree.tests()[test_index(node)];
    const bool right = sends_right(tree, test, values, standardised);
    visit(test, right);
    node = test.child[right ? 1 : 0];
  }
  return leaf_index(node);
}

template <class ValueOf>
std::size_t route(const Tree& tree, Span<const Feature> features, ValueOf value_of) {
  return route(tree, features, value_of, [](const Test&, bool) {});
}

}  // namespace stillwood::detail
