// The schema in the model file. See docs/file-format.md.
#pragma once

#include "stillwood/model/schema.hpp"
#include "stillwood/model/sections.hpp"

namespace stillwood::detail {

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

inline void write_schema_sections(ByteWriter& file, const Schema& schema) {
  write_section(file, "SCHM", [&](ByteWriter& out) { write_schema(out, schema); });
}

inline Schema read_schema_sections(Sections& sections) {
  Schema schema;
  sections.read("SCHM", [&](ByteReader& in) { schema = read_schema(in); });
  return schema;
}

}  // namespace stillwood::detail
