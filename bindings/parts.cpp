// All that a model's prediction reads, as flat arrays. python/stillwood/export/_parts.py says what
// each of them holds.
#include <cstddef>
#include <vector>

#include "convert.hpp"
#include "stillwood/core/distributions.hpp"
#include "stillwood/model/flat_trees.hpp"
#include "stillwood/predict/output_form.hpp"

namespace stillwood::python {
namespace {

py::dict tree_parts(const Model& model, const detail::ReadyTrees& member, const Member& source) {
  detail::require(
      member.is_sum() || !source.outcome,
      "an auto forest of several outputs can be exported only without its forests; fit it "
      "with soft=False, or save it and run it from C or C++");
  py::list derived;
  for (const DerivedFeature& one : member.derived()) {
    derived.append(py::make_tuple(static_cast<int>(one.kind), one.first, one.second, one.factor,
                                  array_of(one.values), array_of(one.levels[0]),
                                  array_of(one.levels[1]), array_of(one.cells)));
  }
  // A pattern tree gives its leaf's probabilities, whatever else the model says.
  const detail::FlatTrees flat(member, member.votes() && model.series() == nullptr);
  const std::vector<double> levels =
      member.is_soft() ? source.as<AveragedTrees>().softness.levels : std::vector<double>();
  return py::dict(
      "sizes"_a = array_of(flat.sizes), "tree_weights"_a = array_of(flat.tree_weights),
      "children"_a = array_of(flat.children), "left_sizes"_a = array_of(flat.left_sizes),
      "feature"_a = array_of(flat.features), "threshold"_a = array_of(flat.thresholds),
      "missing_left"_a = array_of(flat.missing_left), "sets"_a = flat.sets, "terms"_a = flat.terms,
      "deviation"_a = array_of(flat.deviations), "intervals"_a = array_of(flat.intervals),
      "leaves"_a = array_of(flat.leaves), "leaf_weights"_a = array_of(flat.leaf_weights),
      "leaf_rows"_a = array_of(flat.leaf_rows), "values"_a = array_of(flat.values),
      "n_classes"_a = member.n_classes(), "trees_per_round"_a = member.trees_per_round(),
      "width"_a = member.width(), "first"_a = member.first_score(), "is_sum"_a = member.is_sum(),
      "derived"_a = derived, "levels"_a = array_of(levels),
      "cutoff"_a = member.is_soft() ? member.soft_tree(0).cutoff : 0.0);
}

py::dict model_parts(const Model& model) {
  const SeriesParts* const series = model.series();
  detail::require(series == nullptr || series->kind != SeriesKind::windows,
                  "segment and combine cannot be exported");
  const detail::OutputForm form(model);
  py::list members;
  py::list factors;
  py::list lines;
  for (std::size_t m = 0; m < model.members().size(); ++m) {
    model.members()[m].visit(
        [&](const detail::ReadyTrees& trees) {
          members.append(tree_parts(model, trees, model.parts().members[m]));
          factors.append(form.factors[m]);
        },
        [&](const detail::ReadyLinear& linear) {
          const LinearTerms& terms = linear.terms();
          for (std::size_t i = 0; i < terms.weights.size(); ++i) {
            const std::size_t f = i / linear.width();
            const std::size_t s = i % linear.width();
            if (terms.weights[i] != 0)
              lines.append(py::make_tuple(f, linear.first_score() + s, terms.bound,
                                          form.factors[m] * terms.term(f, s, 1)));
          }
        });
  }
  const OutputRule& rule = model.output();
  constexpr const char* links[] = {"identity", "exp", "softmax"};
  return py::dict(
      "members"_a = members, "factors"_a = factors, "linear"_a = lines,
      "offsets"_a = array_of(form.offsets), "link"_a = links[static_cast<int>(form.inverse_link)],
      "floors"_a = array_of(form.floors), "least_log"_a = form.least_log,
      "clip"_a = rule.clips() ? std::optional(std::pair(rule.lowest, rule.highest)) : std::nullopt,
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
