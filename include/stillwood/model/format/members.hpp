// A model's members and its output rule in the model file. See docs/file-format.md.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <variant>
#include <vector>

#include "stillwood/model/format/sections.hpp"
#include "stillwood/model/format/tree.hpp"
#include "stillwood/model/model.hpp"
#include "stillwood/model/renumbering.hpp"

namespace stillwood::detail {

inline void write_trees(ByteWriter& out, const Trees& trees) {
  out.count(trees.size());
  for (const auto& tree : trees) write_tree(out, *tree);
}

inline Trees read_trees(ByteReader& in, const Shape& shape) {
  Trees trees;
  TreeReader reader(shape);
  for (std::size_t left = in.count(limits::trees); left > 0; --left)
    trees.push_back(std::make_shared<const Tree>(reader.read(in)));
  return trees;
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
  out.singles(terms.weights);
  out.singles(terms.gains);
}

inline LinearTerms read_linear(ByteReader& in, std::vector<double> base) {
  return {std::move(base), in.real(), in.reals(), in.singles(), in.singles()};
}

inline void read_summaries(ByteReader& in, Trees& trees) {
  for (std::shared_ptr<const Tree>& tree : trees) {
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

/// The numbers of the kinds in a file.
enum class MemberKind : std::uint8_t { averaged, summed, linear, summed_vectors };

inline void write_member(ByteWriter& out, const Member& member) {
  const auto begin = [&](MemberKind kind) {
    out.count(static_cast<unsigned>(kind));
    out.real(member.weight);
  };
  member.visit(
      [&](const AveragedTrees& mean) {
        begin(MemberKind::averaged);
        out.count(mean.votes ? 1 : 0);
        out.reals(mean.tree_weights);
        out.reals(mean.softness.levels);
        out.real(mean.softness.cutoff);
        write_trees(out, mean.trees);
      },
      [&](const SummedTrees& sum) {
        begin(sum.has_vector_leaves() ? MemberKind::summed_vectors : MemberKind::summed);
        out.reals(sum.base);
        write_derived(out, sum.derived);
        write_trees(out, sum.trees);
      },
      [&](const LinearTerms& terms) {
        begin(MemberKind::linear);
        out.reals(terms.base);
        write_linear(out, terms);
      });
}

inline Member read_member(ByteReader& in, const Shape& shape) {
  const MemberKind kind = in.choice(MemberKind::summed_vectors);
  const double weight = in.real();
  switch (kind) {
    case MemberKind::averaged: {
      AveragedTrees mean;
      mean.votes = in.count(1) == 1;
      mean.tree_weights = in.reals();
      mean.softness = {in.reals(), in.real()};
      mean.trees = read_trees(in, shape);
      return {std::move(mean), weight};
    }
    case MemberKind::summed:
    case MemberKind::summed_vectors: {
      SummedTrees sum{{}, in.reals(), read_derived(in)};
      sum.trees = read_trees(
          in, summed_shape(shape, sum.derived.size(), kind == MemberKind::summed_vectors));
      return {std::move(sum), weight};
    }
    case MemberKind::linear:
      return {read_linear(in, in.reals()), weight};
  }
  reject_model("a member is of no known kind");
}

inline void write_member_sections(ByteWriter& file, const ModelParts& parts) {
  const Calibration& calibration = parts.output.calibration;
  write_section(file, "RULE", [&](ByteWriter& out) {
    out.count(static_cast<unsigned>(parts.output.link));
    out.real(calibration.slope);
    out.reals(calibration.intercepts);
    out.reals(calibration.floors);
    out.reals(parts.output.class_factors);
  });
  if (parts.output.clips()) {
    write_section(file, "CLIP", [&](ByteWriter& out) {
      out.real(parts.output.lowest);
      out.real(parts.output.highest);
    });
  }
  write_section(file, "MEMB", [&](ByteWriter& out) {
    out.count(parts.members.size());
    for (const Member& member : parts.members) write_member(out, member);
  });
  const auto has_outcome = [](const Member& member) { return member.outcome.has_value(); };
  if (std::any_of(parts.members.begin(), parts.members.end(), has_outcome)) {
    write_section(file, "ONLY", [&](ByteWriter& out) {
      out.count(parts.members.size());
      for (const Member& member : parts.members)
        out.count(member.outcome ? *member.outcome + 1 : 0);
    });
  }
  if (!parts.survival.empty()) {
    write_section(file, "SURV", [&](ByteWriter& out) {
      out.count(parts.survival.size());
      for (const HazardPeriod& period : parts.survival) {
        for (const double slope : period.slopes) out.real(slope);
        out.reals(period.times);
        out.reals(period.hazards);
      }
    });
  }
  Trees averaged;
  for (const Member& member : parts.members) {
    if (const auto* const mean = std::get_if<AveragedTrees>(&member.kind))
      averaged.insert(averaged.end(), mean->trees.begin(), mean->trees.end());
  }
  const auto has_summaries = [](const auto& tree) { return !tree->summaries().empty(); };
  if (std::none_of(averaged.begin(), averaged.end(), has_summaries)) return;
  write_section(file, "medi", [&](ByteWriter& out) {
    for (const auto& tree : averaged) out.reals(tree->summaries());
  });
}

/// The parts must have their schema.
inline void read_member_sections(Sections& sections, ModelParts& parts) {
  sections.read("RULE", [&](ByteReader& in) {
    parts.output = {in.choice(Link::log), {in.real(), in.reals(), in.reals()}, in.reals()};
  });
  if (sections.has("CLIP")) {
    sections.read("CLIP", [&](ByteReader& in) {
      parts.output.lowest = in.real();
      parts.output.highest = in.real();
    });
  }
  const Schema& schema = *parts.schema;
  std::vector<std::size_t> outcomes;  // Counted from 1.
  if (sections.has("ONLY")) {
    sections.read("ONLY", [&](ByteReader& in) {
      outcomes.resize(in.length(1));
      for (std::size_t& outcome : outcomes) outcome = in.count(schema.n_outcomes());
    });
  }
  sections.read("MEMB", [&](ByteReader& in) {
    const std::size_t size = in.count(limits::members);
    require_valid(outcomes.empty() || outcomes.size() == size,
                  "the outputs do not match the members");
    outcomes.resize(size);
    for (const std::size_t outcome : outcomes) {
      parts.members.push_back(
          read_member(in, outcome == 0 ? schema.shape() : schema.shape_of(outcome - 1)));
      if (outcome > 0) parts.members.back().outcome = outcome - 1;
    }
  });
  if (sections.has("SURV")) {
    sections.read("SURV", [&](ByteReader& in) {
      for (std::size_t left = in.length(10); left > 0; --left)
        parts.survival.push_back({{in.real(), in.real()}, in.reals(), in.reals()});
    });
  }
  if (!sections.has("medi")) return;
  sections.read("medi", [&](ByteReader& in) {
    for (Member& member : parts.members) {
      if (auto* const mean = std::get_if<AveragedTrees>(&member.kind))
        read_summaries(in, mean->trees);
    }
  });
}

}  // namespace stillwood::detail
