// A model's members and its output rule in the model file. See docs/file-format.md.
//
// An average is written in the sections TREE and PRED. Any other model leaves those empty, and has
// MEMB.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "stillwood/model/model.hpp"
#include "stillwood/model/renumbering.hpp"
#include "stillwood/model/sections.hpp"
#include "stillwood/model/tree_format.hpp"

namespace stillwood::detail {

inline void write_trees(ByteWriter& out, const Member& member) {
  out.count(member.trees.size());
  for (const auto& tree : member.trees) write_tree(out, *tree);
}

inline void read_trees(ByteReader& in, const Schema& schema, Member& member) {
  TreeReader reader(shape_of_trees(member, schema.shape()));
  for (std::size_t left = in.count(limits::trees); left > 0; --left) {
    member.trees.push_back(std::make_shared<const Tree>(reader.read(in)));
  }
}

inline void write_aggregation(ByteWriter& out, const Member& member) {
  out.count(static_cast<unsigned>(member.aggregation));
  out.reals(member.tree_weights);
  out.reals(member.softness.levels);
  out.real(member.softness.cutoff);
}

inline void read_aggregation(ByteReader& in, Aggregation last, Member& member) {
  member.aggregation = in.choice(last);
  member.tree_weights = in.reals();
  member.softness = {in.reals(), in.real()};
}

inline void write_derived(ByteWriter& out, const std::vector<DerivedFeature>& all) {
  out.count(all.size());
  for (const DerivedFeature& derived : all) {
    out.count(static_cast<unsigned>(derived.kind));
    out.count(derived.first);
    out.count(derived.second);
    out.real(derived.factor);
    for (const auto* list :
         {&derived.values, &derived.levels[0], &derived.levels[1], &derived.cells})
      out.reals(*list);
  }
}

inline std::vector<DerivedFeature> read_derived(ByteReader& in) {
  constexpr std::size_t least_bytes = 15;
  std::vector<DerivedFeature> all(in.length(least_bytes));
  for (DerivedFeature& derived : all) {
    derived.kind = in.choice(DerivedFeature::Kind::by_pair);
    derived.first = static_cast<std::uint32_t>(in.count(limits::features));
    derived.second = static_cast<std::uint32_t>(in.count(limits::features));
    derived.factor = in.real();
    for (auto* list : {&derived.values, &derived.levels[0], &derived.levels[1], &derived.cells})
      *list = in.reals();
  }
  return all;
}

inline void write_linear(ByteWriter& out, const LinearTerms& terms) {
  out.real(terms.bound);
  out.reals(terms.units);
  for (const std::vector<float>* values : {&terms.weights, &terms.gains}) {
    out.count(values->size());
    for (const float value : *values) out.single(value);
  }
}

inline LinearTerms read_linear(ByteReader& in) {
  LinearTerms terms{in.real(), in.reals(), {}, {}};
  for (std::vector<float>* values : {&terms.weights, &terms.gains}) {
    values->resize(in.length(4));
    for (float& value : *values) value = in.single();
  }
  return terms;
}

inline void read_summaries(ByteReader& in, Member& member) {
  for (std::shared_ptr<const Tree>& tree : member.trees) {
    const std::vector<double> all = in.reals();
    if (all.empty()) continue;
    const std::size_t size = tree->shape().width + 1;
    require_valid(all.size() == size * tree->tests().size(), "the medians do not match the tests");
    const double* next = all.data();
    tree = with_rules(*tree, tree->shape(), [&](Rule& rule) {
      rule.summary.assign(next, next + size);
      next += size;
    });
  }
}

inline void write_member_sections(ByteWriter& file, const Model& model) {
  const std::vector<Member>& members = model.parts().members;
  const Calibration& calibration = model.output().calibration;
  const Member none;
  const Member& average = model.is_average() ? members[0] : none;
  write_section(file, "TREE", [&](ByteWriter& out) { write_trees(out, average); });
  write_section(file, "PRED", [&](ByteWriter& out) {
    write_aggregation(out, average);
    out.real(calibration.slope);
    out.reals(model.output().class_factors);
  });
  if (!calibration.intercepts.empty() || !calibration.floors.empty()) {
    write_section(file, "CALI", [&](ByteWriter& out) {
      out.reals(calibration.intercepts);
      out.reals(calibration.floors);
    });
  }
  const auto has_summaries = [](const auto& tree) { return !tree->summaries().empty(); };
  if (std::any_of(average.trees.begin(), average.trees.end(), has_summaries)) {
    write_section(file, "medi", [&](ByteWriter& out) {
      for (const auto& tree : average.trees) out.reals(tree->summaries());
    });
  }
  if (model.is_average()) return;
  write_section(file, "MEMB", [&](ByteWriter& out) {
    out.count(static_cast<unsigned>(model.output().link));
    out.count(members.size());
    for (const Member& member : members) {
      write_aggregation(out, member);
      out.real(member.weight);
      out.reals(member.base);
      write_derived(out, member.derived);
      write_trees(out, member);
    }
  });
  if (const auto& linear = members.back().linear)
    write_section(file, "LINE", [&](ByteWriter& out) { write_linear(out, *linear); });
}

/// The parts must have their schema.
inline void read_member_sections(Sections& sections, ModelParts& parts) {
  Calibration& calibration = parts.output.calibration;
  Member average;
  sections.read("TREE", [&](ByteReader& in) { read_trees(in, *parts.schema, average); });
  sections.read("PRED", [&](ByteReader& in) {
    read_aggregation(in, Aggregation::vote, average);
    calibration.slope = in.real();
    parts.output.class_factors = in.reals();
  });
  if (sections.has("CALI")) {
    sections.read("CALI", [&](ByteReader& in) {
      calibration.intercepts = in.reals();
      calibration.floors = in.reals();
    });
  }
  if (sections.has("medi"))
    sections.read("medi", [&](ByteReader& in) { read_summaries(in, average); });
  if (!sections.has("MEMB")) return parts.members.push_back(std::move(average));
  require_valid(average.trees.empty(), "it has trees outside its members");
  sections.read("MEMB", [&](ByteReader& in) {
    parts.output.link = in.choice(Link::log);
    for (std::size_t left = in.count(limits::members); left > 0; --left) {
      Member& member = parts.members.emplace_back();
      read_aggregation(in, Aggregation::sum, member);
      member.weight = in.real();
      member.base = in.reals();
      member.derived = read_derived(in);
      read_trees(in, *parts.schema, member);
    }
  });
  if (!sections.has("LINE") || parts.members.empty()) return;
  sections.read("LINE", [&](ByteReader& in) {
    parts.members.back().linear = std::make_shared<const LinearTerms>(read_linear(in));
  });
}

}  // namespace stillwood::detail
