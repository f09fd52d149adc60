// From typed columns and records to the matrix of numbers that trees read. See docs/tables.md.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/table.hpp"
#include "stillwood/data/arrow.hpp"
#include "stillwood/data/table_reading.hpp"

namespace stillwood {

/// An encoded table, which owns its numbers.
class Encoded {
 public:
  /// The view lasts as long as this does.
  operator Table() const {
    const auto rows = static_cast<std::ptrdiff_t>(rows_);
    return floats_.empty() ? Table(doubles_.data(), rows_, columns_, 1, rows)
                           : Table(floats_.data(), rows_, columns_, 1, rows);
  }

  /// The columns that count as missing throughout, which is more often a mistake than not.
  const std::vector<UnknownColumn>& unknown_columns() const { return unknown_; }

 private:
  friend class Encoder;

  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::vector<float> floats_;
  std::vector<double> doubles_;
  std::vector<UnknownColumn> unknown_;
};

/// One row, as named values. Those that the model does not use are ignored.
using Record = std::vector<std::pair<std::string_view, Value>>;

/// Turns typed columns into numbers, in the same way as for a training table. It is cheap to copy,
/// and threads may share one.
class Encoder {
 public:
  Encoder(std::size_t n_features, TableDescription description, FittedColumns fitted = {})
      : readers_(std::make_shared<const detail::FeatureReaders>(n_features, std::move(description),
                                                                std::move(fitted))) {}

  /// The encoder of a fitted model.
  explicit Encoder(const Schema& schema)
      : Encoder(schema.n_columns(), description_of(schema), FittedColumns(schema)) {}

  /// Decides what each column of a training table is, and codes it.
  static std::pair<Encoder, Encoded> learn(const DataFrame& frame,
                                           const CategoricalFeatures& categorical = {}) {
    detail::require(!frame.empty(), "X has no columns");
    for (const std::size_t column : categorical.columns) {
      detail::require(column < frame.size(), "categorical_features holds ", column, ", but X has ",
                      frame.size(), " features");
    }
    const bool named = !places_by_name(frame).empty();
    detail::TableReading reading("X");
    for (std::size_t j = 0; j < frame.size(); ++j) reading.add(frame[j], j);
    TableDescription description = reading.describe(categorical);
    for (std::size_t j = 0; named && j < frame.size(); ++j) {
      description.feature_names.push_back(frame[j].name);
    }
    Encoder encoder(frame.size(), std::move(description));
    Encoded encoded = encoder.encode(reading, true);
    return {std::move(encoder), std::move(encoded)};
  }

  std::size_t n_features() const { return readers_->size(); }
  const TableDescription& description() const { return readers_->description(); }

  /// Columns are found by name, and others are ignored. If the frame or the model has no names,
  /// they are taken in order.
  Encoded encode(const DataFrame& frame) const {
    detail::TableReading reading = reading_of(frame);
    return encode(reading, false);
  }

  /// One row. A number may be given as text too, and blank text is missing.
  Encoded encode_record(const Record& record) const {
    const std::vector<std::string>& names = readers_->names();
    detail::require(!names.empty(), "a record has names, but the model was fitted without");
    Encoded row;
    row.rows_ = 1;
    row.columns_ = readers_->n_inputs();
    row.doubles_.assign(row.columns_, detail::not_a_number);
    for (std::size_t j = 0; j < names.size(); ++j) {
      if (is_unused(j)) continue;
      const Value& value = field(record, names[j], j);
      row.doubles_[j] =
          readers_->read_alone(j, value, true, "the record", row.doubles_.data() + names.size());
      if (std::isnan(row.doubles_[j]) && readers_->is_unknown(j, value)) {
        row.unknown_.push_back({j, value.name()});
      }
    }
    return row;
  }

  /// One cell of a record.
  double encode_value(std::size_t feature, const Value& value) const {
    detail::require(feature < n_features(), "there is no feature ", feature);
    return readers_->read_alone(feature, value, true, "the record", nullptr);
  }

  /// An encoder that also knows the new categories of a frame, as a guide, a warm start and a
  /// validation set with text need.
  Encoder extended(const DataFrame& frame) const {
    return {n_features(), reading_of(frame).extend(*readers_), readers_->fitted()};
  }

 private:
  bool is_unused(std::size_t feature) const {
    return readers_->at(feature) != nullptr && readers_->at(feature)->unused;
  }

  /// Empty if no column has a name.
  static std::map<std::string_view, std::size_t> places_by_name(const DataFrame& frame) {
    std::map<std::string_view, std::size_t> places;
    const auto has_name = [](const Column& column) { return !column.name.empty(); };
    if (std::none_of(frame.begin(), frame.end(), has_name)) return places;
    for (std::size_t j = 0; j < frame.size(); ++j) {
      detail::require(places.emplace(frame[j].name, j).second, "X has several columns named '",
                      frame[j].name, "'");
    }
    return places;
  }

  /// Fields mostly come in the model's order, so `usual` is tried first.
  static const Value& field(const Record& record, const std::string& name, std::size_t usual) {
    if (usual < record.size() && record[usual].first == name) return record[usual].second;
    for (const auto& [key, value] : record) {
      if (key == name) return value;
    }
    detail::fail("the record lacks '", name, "'. Give every field, blank if it is missing.");
  }

  detail::TableReading reading_of(const DataFrame& frame) const {
    const std::vector<std::string>& names = readers_->names();
    const auto places = places_by_name(frame);
    const bool by_name = !names.empty() && !places.empty();
    detail::require(by_name || frame.size() == n_features(), "X has ", frame.size(),
                    " columns, but the model has ", n_features(), " features");
    detail::TableReading reading("X");
    for (std::size_t j = 0; j < n_features(); ++j) {
      if (by_name && is_unused(j)) {  // Any column can stand in, as it is not read.
        reading.add(frame[0], j);
        continue;
      }
      if (by_name && places.count(names[j]) == 0)
        detail::fail("X lacks the column '", names[j], "'");
      reading.add(frame[by_name ? places.at(names[j]) : j], j);
    }
    return reading;
  }

  Encoded encode(detail::TableReading& reading, bool for_fit) const {
    Encoded encoded;
    encoded.rows_ = reading.rows();
    encoded.columns_ = readers_->n_inputs();
    const auto into = [&](auto& numbers) {
      numbers.resize(encoded.rows_ * encoded.columns_);
      encoded.unknown_ = reading.encode(*readers_, numbers.data());
    };
    reading.fits_floats(*readers_, for_fit) ? into(encoded.floats_) : into(encoded.doubles_);
    return encoded;
  }

  std::shared_ptr<const detail::FeatureReaders> readers_;
};

}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
