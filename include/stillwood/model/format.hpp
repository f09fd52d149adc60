// The model file: a header, tagged sections and a checksum. See docs/file-format.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "stillwood/core/file.hpp"
#include "stillwood/model/bytes.hpp"
#include "stillwood/model/model.hpp"
#include "stillwood/model/series_format.hpp"
#include "stillwood/model/tree_format.hpp"

namespace stillwood {

inline constexpr std::uint32_t format_version = 1;

namespace detail {

inline constexpr std::string_view file_magic{"\x89SWOOD\r\n", 8};

inline void write_schema(ByteWriter& out, const Schema& schema) {
  out.count(static_cast<unsigned>(schema.task));
  out.count(schema.n_outputs);
  out.texts(schema.classes);
  out.texts(schema.feature_names);
  out.count(schema.features.size());
  for (const Feature& feature : schema.features) {
    out.count(feature.categorical ? 1 : 0);
    out.texts(feature.categories);
    out.real(feature.centre);
    out.real(feature.scale);
  }
}

inline Schema read_schema(ByteReader& in) {
  Schema schema;
  schema.task = in.choice(Task::regression);
  schema.n_outputs = in.count(limits::outputs);
  schema.classes = in.texts();
  schema.feature_names = in.texts();
  schema.features.resize(in.length(18));
  for (Feature& feature : schema.features) {
    feature = {in.count(1) == 1, in.texts(), in.real(), in.real()};
  }
  validate(schema);
  return schema;
}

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
  provenance.impurity = in.choice(Impurity::misclassification);
  for (TextMap* map : {&provenance.options, &provenance.tuned, &provenance.notes}) {
    for (std::size_t left = in.length(2); left > 0; --left) {
      std::string key = in.text();
      (*map)[std::move(key)] = in.text();
    }
  }
  return provenance;
}

template <class Write>
void write_section(ByteWriter& file, std::string_view tag, Write write) {
  ByteWriter section;
  write(section);
  file.raw(tag);
  file.fixed(section.bytes().size(), 8);
  file.raw(section.bytes());
}

/// The sections of a file whose header and checksum are in order.
class Sections {
 public:
  explicit Sections(std::string_view bytes) {
    require_valid(bytes.substr(0, file_magic.size()) == file_magic,
                  "it does not start as a Stillwood model file does");
    ByteReader header(bytes.substr(file_magic.size()));
    const std::uint64_t version = header.fixed(4);
    if (version != format_version) {
      reject_model(concat("its format version is ", version, ", and this release reads version ",
                          format_version, "; a newer Stillwood may read it"));
    }
    header.raw(4);  // There is room for a checksum.
    const std::string_view body = bytes.substr(0, bytes.size() - 4);
    require_valid(ByteReader(bytes.substr(body.size())).fixed(4) == crc32(body),
                  "its checksum is wrong, so it is damaged or cut short");
    for (ByteReader in(body.substr(file_magic.size() + 4)); !in.at_end();) {
      const std::string_view tag = in.raw(4);
      require_valid(unread_.emplace(tag, in.raw(in.fixed(8))).second, "a section occurs twice");
    }
  }

  bool has(std::string_view tag) const { return unread_.count(tag) != 0; }

  template <class Read>
  void read(std::string_view tag, Read read) {
    if (!has(tag)) reject_model(concat("it lacks the section ", tag));
    ByteReader in(unread_.extract(tag).mapped());
    read(in);
    require_valid(in.at_end(), "a section is longer than its contents");
  }

  /// A reader may skip an unknown section only if its tag starts with a small letter.
  void require_rest_skippable() const {
    for (const auto& section : unread_) {
      require_valid(section.first[0] >= 'a' && section.first[0] <= 'z',
                    "it has a required section that only a newer Stillwood knows");
    }
  }

 private:
  std::map<std::string_view, std::string_view> unread_;
};

}  // namespace detail

inline std::string to_bytes(const Model& model) {
  using detail::ByteWriter;
  const ModelParts& parts = model.parts();
  ByteWriter file;
  file.raw(detail::file_magic);
  file.fixed(format_version, 4);
  write_section(file, "SCHM", [&](ByteWriter& out) { write_schema(out, model.schema()); });
  write_section(file, "TREE", [&](ByteWriter& out) {
    out.count(model.n_trees());
    for (const auto& tree : parts.trees) write_tree(out, *tree);
  });
  write_section(file, "PRED", [&](ByteWriter& out) {
    out.count(static_cast<unsigned>(parts.voting));
    out.reals(parts.tree_weights);
    out.reals(parts.softness.levels);
    out.real(parts.softness.cutoff);
    out.real(parts.softness.exponent);
    out.reals(parts.softness.class_factors);
  });
  if (parts.series) {
    write_section(file, "SERS", [&](ByteWriter& out) { write_series(out, *parts.series); });
  }
  write_section(file, "prov", [&](ByteWriter& out) { write_provenance(out, parts.provenance); });
  file.fixed(detail::crc32(file.bytes()), 4);
  return file.take();
}

inline Model from_bytes(std::string_view bytes) {
  using detail::ByteReader;
  detail::Sections sections(bytes);
  ModelParts parts;
  sections.read("SCHM", [&](ByteReader& in) {
    parts.schema = std::make_shared<const Schema>(read_schema(in));
  });
  sections.read("TREE", [&](ByteReader& in) {
    detail::TreeReader reader(parts.schema->shape());
    for (std::size_t left = in.count(limits::trees); left > 0; --left) {
      parts.trees.push_back(std::make_shared<const Tree>(reader.read(in)));
    }
  });
  sections.read("PRED", [&](ByteReader& in) {
    parts.voting = in.choice(Voting::hard);
    parts.tree_weights = in.reals();
    parts.softness = {in.reals(), in.real(), in.real(), in.reals()};
  });
  if (sections.has("SERS")) {
    sections.read("SERS", [&](ByteReader& in) {
      parts.series = std::make_shared<const SeriesParts>(read_series(in));
    });
  }
  if (sections.has("prov")) {
    sections.read("prov", [&](ByteReader& in) { parts.provenance = read_provenance(in); });
  }
  sections.require_rest_skippable();
  return Model(std::move(parts));
}

/// Writes the model. If that fails, a file already at `path` is left as it was.
inline void save(const Model& model, const std::string& path) {
  detail::write_file(path, to_bytes(model));
}

inline Model load(const std::string& path) {
  return from_bytes(detail::read_file(path, detail::file_magic));
}

}  // namespace stillwood
