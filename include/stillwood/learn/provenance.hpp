// What every fit records of itself.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "stillwood/model/model.hpp"
#include "stillwood/options/option_table.hpp"

namespace stillwood::detail {

/// A model with no members yet.
inline ModelParts begin_model(const Options& options, Schema schema, std::uint64_t seed,
                              std::uint64_t fingerprint) {
  ModelParts parts;
  parts.schema = std::make_shared<const Schema>(std::move(schema));
  parts.provenance = {
      option_text(options.learner),  option_texts(options), {}, {}, seed, fingerprint,
      impurity_of(options.criterion)};
  parts.provenance.options.erase("n_jobs");  // The model does not depend on it.
  if (options.noise_level.is_auto()) parts.provenance.tuned["noise_level"] = "0";
  return parts;
}

}  // namespace stillwood::detail
