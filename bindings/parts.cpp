// All that a model's prediction reads, as flat arrays. python/stillwood/export/_parts.py says what
// each of them holds.
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "convert.hpp"
#include "stillwood/core/distributions.hpp"

namespace stillwood::python {
namespace {

/// The trees of one member, with their tests and leaves numbered through all of them.
class FlatTrees {
 public:
  FlatTrees(const detail::ReadyMember& member, bool votes) {
    for (std::size_t t = 0; t < member.n_trees(); ++t) {
      add_links(member.tree(t));
      add_tests(member.tree(t));
      add_leaves(member.tree(t), member.n_classes(), votes);
      if (member.is_soft()) add_noise(member.soft_tree(t));
    }
  }

  py::dict arrays() const {
    return py::dict("sizes"_a = array_of(sizes_), "children"_a = array_of(children_),
                    "left_sizes"_a = array_of(left_sizes_), "feature"_a = array_of(features_),
                    "threshold"_a = array_of(thresholds_),
                    "missing_left"_a = array_of(missing_left_), "sets"_a = sets_,
                    "terms"_a = terms_, "leaves"_a = array_of(leaves_),
                    "values"_a = array_of(values_), "supports"_a = array_of(supports_),
                    "deviation"_a = array_of(deviations_), "intervals"_a = array_of(intervals_));
  }

 private:
  void add_links(const Tree& tree) {
    const std::vector<Test>& tests = tree.tests();
    std::vector<std::int64_t> below(tests.size());
    const auto size_of = [&](NodeRef node) { return is_leaf(node) ? 0 : below[test_index(node)]; };
    for (std::size_t i = tests.size(); i-- > 0;)
      below[i] = 1 + size_of(tests[i].child[0]) + size_of(tests[i].child[1]);
    const auto first_test = static_cast<std::int64_t>(left_sizes_.size());
    const auto first_leaf = static_cast<std::int64_t>(leaves_.size());
    for (const Test& test : tests) {
      left_sizes_.push_back(size_of(test.child[0]));
      for (const NodeRef child : test.child)
        children_.push_back(is_leaf(child) ? child - first_leaf : child + first_test);
    }
    sizes_.push_back(size_of(tree.root()));
  }

  void add_tests(const Tree& tree) {
    for (const Test& test : tree.tests()) {
      const bool oblique = test.kind == TestKind::oblique;
      if (test.kind == TestKind::categorical)
        sets_[py::int_(features_.size())] = tree.category_sets()[test.source].codes();
      if (oblique) {
        std::vector<std::pair<std::uint32_t, float>> terms;
        for (const ObliqueTerm& term : tree.terms_of(test))
          terms.emplace_back(term.feature, term.weight);
        terms_[py::int_(features_.size())] = terms;
      }
      features_.push_back(oblique ? -1 : static_cast<std::int64_t>(tree.feature_of(test)));
      thresholds_.push_back(test.threshold);
      missing_left_.push_back(test.missing_left ? 1 : 0);
    }
  }

  void add_leaves(const Tree& tree, std::size_t n_classes, bool votes) {
    const std::size_t width = tree.shape().width;
    for (const Leaf& leaf : tree.leaves()) {
      const double* const values = votes ? nullptr : tree.values_of(leaf);
      leaves_.push_back(static_cast<std::int64_t>(
          values == nullptr ? tree.class_of(leaf) : n_classes + values_.size() / width));
      if (values == nullptr) continue;
      values_.insert(values_.end(), values, values + width);
      supports_.push_back(leaf.weight);
    }
  }

  void add_noise(const detail::SoftTree& soft) {
    deviations_.insert(deviations_.end(), soft.deviations.begin(), soft.deviations.end());
    for (const detail::Interval& known : soft.intervals)
      intervals_.insert(intervals_.end(), {known.low, known.high});
  }

  std::vector<std::int64_t> sizes_;
  std::vector<std::int64_t> children_;
  std::vector<std::int64_t> left_sizes_;
  std::vector<std::int64_t> features_;
  std::vector<double> thresholds_;
  std::vector<std::uint8_t> missing_left_;
  py::dict sets_;
  py::dict terms_;
  std::vector<std::int64_t> leaves_;
  std::vector<double> values_;
  std::vector<double> supports_;
  std::vector<double> deviations_;
  std::vector<double> intervals_;
};

py::dict member_parts(const Model& model, const detail::ReadyMember& member) {
  const Member& parts = member.parts();
  py::list derived;
  for (const DerivedFeature& one : parts.derived) {
    derived.append(py::make_tuple(static_cast<int>(one.kind), one.first, one.second, one.factor,
                                  array_of(one.values), array_of(one.levels[0]),
                                  array_of(one.levels[1]), array_of(one.cells)));
  }
  // A pattern tree gives its leaf's probabilities, whatever else the model says.
  const FlatTrees trees(member, member.votes() && model.series() == nullptr);
  return py::dict("trees"_a = trees.arrays(), "is_sum"_a = parts.is_sum(),
                  "weight"_a = parts.weight, "base"_a = array_of(parts.base),
                  "tree_weights"_a = parts.tree_weights, "derived"_a = derived,
                  "levels"_a = array_of(parts.softness.levels),
                  "cutoff"_a = member.is_soft() ? member.soft_tree(0).cutoff : 0.0);
}

py::dict model_parts(const Model& model) {
  const SeriesParts* const series = model.series();
  detail::require(series == nullptr || series->kind == SeriesKind::patterns,
                  "of the models of series, only a pattern tree can be exported");
  py::list members;
  for (const detail::ReadyMember& member : model.members())
    members.append(member_parts(model, member));
  const Calibration& calibration = model.output().calibration;
  return py::dict("members"_a = members, "slope"_a = calibration.slope,
                  "intercepts"_a = calibration.intercepts, "floors"_a = calibration.floors,
                  "usual_length"_a = series == nullptr ? std::nullopt : series->usual_length);
}

/// The distribution function and the density at the knots of NormalCdf, from its low end up to 0.
py::array_t<double> normal_knots() {
  constexpr double steps = 16;
  constexpr auto n_knots = static_cast<std::size_t>(detail::NormalCdf::reach * steps) + 1;
  py::array_t<double> knots = matrix<double>(n_knots, 2);
  const Span<double> out = output_of(knots);
  for (std::size_t k = 0; k < n_knots; ++k) {
    const double z = static_cast<double>(k) / steps - detail::NormalCdf::reach;
    out[2 * k] = detail::NormalCdf::instance()(z);
    out[2 * k + 1] = k == 0 ? 0 : detail::normal_density(z);
  }
  return knots;
}

}  // namespace

void bind_parts(py::class_<Model>& model) {
  model.def("parts", &model_parts).def_static("normal_knots", &normal_knots);
}

}  // namespace stillwood::python
