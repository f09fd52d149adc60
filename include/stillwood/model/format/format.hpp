// Saving and loading a model. See docs/file-format.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/linkage.hpp"
#include "stillwood/model/format/sections.hpp"
#include "stillwood/model/model.hpp"

namespace stillwood {

/// The bytes of the model's file.
std::string to_bytes(const Model& model);

/// Reads a model from the bytes of its file.
Model from_bytes(std::string_view bytes);

/// Writes the model. If that fails, a file already at `path` is left as it was.
void save(const Model& model, const std::string& path);

/// Reads a model file. It is checked in full, and nothing in it is run.
Model load(const std::string& path);

}  // namespace stillwood

#if STILLWOOD_DEFINES(predict)
#include "stillwood/core/file.hpp"
#include "stillwood/model/format/members.hpp"
#include "stillwood/model/format/schema.hpp"
#include "stillwood/model/format/series.hpp"
#include "stillwood/model/format/uncertainty.hpp"
#include "stillwood/model/format/version_1.hpp"

namespace stillwood {

namespace detail {

inline void write_provenance(ByteWriter& out, const Provenance& provenance) {
  out.text(provenance.learner);
  out.fixed(provenance.seed, 8);
  out.fixed(provenance.fingerprint, 8);
  out.count(static_cast<unsigned>(provenance.impurity));
  for (const TextMap* map : {&provenance.options, &provenance.tuned, &provenance.notes}) {
    out.count(map->size());
    for (const auto& [key, value] : *map) {
      out.text(key);
      out.text(value);
    }
  }
}

inline Provenance read_provenance(ByteReader& in) {
  Provenance provenance;
  provenance.learner = in.text();
  provenance.seed = in.fixed(8);
  provenance.fingerprint = in.fixed(8);
  provenance.impurity = in.choice(Impurity::absolute_error);
  for (TextMap* map : {&provenance.options, &provenance.tuned, &provenance.notes}) {
    for (std::size_t left = in.length(2); left > 0; --left) {
      std::string key = in.text();
      (*map)[std::move(key)] = in.text();
    }
  }
  return provenance;
}

inline void write_display_thresholds(ByteWriter& out,
                                     const std::vector<DisplayThreshold>& display_thresholds) {
  out.count(display_thresholds.size());
  for (const DisplayThreshold& displayed : display_thresholds) {
    out.real(displayed.threshold);
    out.count(displayed.met_gaps ? 1 : 0);
  }
}

inline std::vector<DisplayThreshold> read_display_thresholds(ByteReader& in) {
  std::vector<DisplayThreshold> display_thresholds(in.length(9));
  for (DisplayThreshold& displayed : display_thresholds) displayed = {in.real(), in.count(1) == 1};
  return display_thresholds;
}

inline void write_checkpoints(ByteWriter& out, const std::vector<Checkpoint>& checkpoints) {
  out.count(checkpoints.size());
  for (const Checkpoint& checkpoint : checkpoints) {
    out.reals(checkpoint.start);
    for (const BoostingHistory& history : checkpoint.histories) {
      out.count(history.is_plain ? 1 : 0);
      out.reals(history.absorbed);
    }
  }
}

inline std::vector<Checkpoint> read_checkpoints(ByteReader& in) {
  const auto checked = [](std::vector<double> values, double least) {
    for (const double value : values)
      require_valid(value >= least && value <= largest, "a booster's state is out of range");
    return values;
  };
  std::vector<Checkpoint> checkpoints(in.length(11));
  for (Checkpoint& checkpoint : checkpoints) {
    checkpoint.start = checked(in.reals(), -largest);
    for (std::size_t k = 0; k < checkpoint.start.size(); ++k)
      checkpoint.histories.push_back({in.count(1) == 1, checked(in.reals(), 0)});
  }
  return checkpoints;
}

}  // namespace detail

STILLWOOD_FUNC std::string to_bytes(const Model& model) {
  using detail::ByteWriter;
  const ModelParts& parts = model.parts();
  ByteWriter file;
  file.raw(detail::file_magic);
  file.fixed(format_version, 4);
  write_schema_sections(file, model.schema());
  write_member_sections(file, parts);
  if (parts.series) write_series_sections(file, *parts.series);
  write_uncertainty_section(file, parts);
  write_section(file, "prov", [&](ByteWriter& out) { write_provenance(out, parts.provenance); });
  if (const auto& display_thresholds = parts.provenance.display_thresholds;
      !display_thresholds.empty()) {
    write_section(file, "word",
                  [&](ByteWriter& out) { write_display_thresholds(out, display_thresholds); });
  }
  if (const auto& checkpoints = parts.provenance.checkpoints; !checkpoints.empty())
    write_section(file, "warm", [&](ByteWriter& out) { write_checkpoints(out, checkpoints); });
  file.fixed(detail::crc32(file.bytes()), 4);
  return file.take();
}

STILLWOOD_FUNC Model from_bytes(std::string_view bytes) {
  using detail::ByteReader;
  detail::Sections sections(bytes);
  ModelParts parts;
  parts.schema = std::make_shared<const Schema>(read_schema_sections(sections));
  if (sections.version() == 1) {
    read_version_1_members(sections, parts);
  } else {
    read_member_sections(sections, parts);
  }
  if (sections.has("SERS"))
    parts.series = std::make_shared<const SeriesParts>(read_series_sections(sections));
  read_uncertainty_section(sections, parts);
  if (sections.has("prov")) {
    sections.read("prov", [&](ByteReader& in) { parts.provenance = read_provenance(in); });
  }
  if (sections.has("word")) {
    sections.read("word", [&](ByteReader& in) {
      parts.provenance.display_thresholds = read_display_thresholds(in);
    });
  }
  if (sections.has("warm")) {
    sections.read("warm",
                  [&](ByteReader& in) { parts.provenance.checkpoints = read_checkpoints(in); });
  }
  sections.require_rest_skippable();
  return Model(std::move(parts));
}

STILLWOOD_FUNC void save(const Model& model, const std::string& path) {
  detail::write_file(path, to_bytes(model));
}

STILLWOOD_FUNC Model load(const std::string& path) {
  return from_bytes(detail::read_file(path, detail::file_magic));
}

}  // namespace stillwood
#endif

#include "stillwood/core/unfused_end.inc"
