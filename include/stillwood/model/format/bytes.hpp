// The model file's primitives: little-endian numbers, variable-length counts, text and a checksum.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "stillwood/core/error.hpp"
#include "stillwood/core/math.hpp"

namespace stillwood::detail {

/// CRC-32 as zlib computes it, eight bytes at a step.
inline std::uint32_t crc32(std::string_view bytes) {
  static const auto tables = [] {
    std::array<std::array<std::uint32_t, 256>, 8> made{};
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      std::uint32_t crc = byte;
      for (auto& table : made) {
        for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * 0xedb88320U);
        table[byte] = crc;
      }
    }
    return made;
  }();
  const auto at = [&](std::size_t i) { return static_cast<std::uint8_t>(bytes[i]); };
  std::uint64_t crc = 0xffffffffU;
  std::size_t i = 0;
  for (; i + 8 <= bytes.size(); i += 8) {
    std::uint32_t next = 0;
#pragma GCC unroll 8
    for (std::size_t k = 0; k < 8; ++k) next ^= tables[7 - k][(at(i + k) ^ (crc >> (8 * k))) & 255];
    crc = next;
  }
  for (; i < bytes.size(); ++i) crc = (crc >> 8) ^ tables[0][(at(i) ^ crc) & 255];
  return static_cast<std::uint32_t>(~crc);
}

class ByteWriter {
 public:
  const std::string& bytes() const { return bytes_; }
  std::string take() { return std::move(bytes_); }

  void raw(std::string_view bytes) { bytes_.append(bytes); }

  void fixed(std::uint64_t value, std::size_t size) {
    char little[8];
    for (std::size_t i = 0; i < 8; ++i) little[i] = static_cast<char>(value >> (8 * i));
    bytes_.append(little, size);
  }

  /// LEB128: seven bits a byte, the lowest first.
  void count(std::uint64_t value) {
    for (; value >= 128; value >>= 7) bytes_.push_back(static_cast<char>(value | 128));
    bytes_.push_back(static_cast<char>(value));
  }

  void real(double value) { fixed(bit_cast<std::uint64_t>(value), 8); }
  void single(float value) { fixed(bit_cast<std::uint32_t>(value), 4); }

  void text(std::string_view value) {
    count(value.size());
    raw(value);
  }

  void reals(const std::vector<double>& values) {
    count(values.size());
    for (const double value : values) real(value);
  }

  void singles(const std::vector<float>& values) {
    count(values.size());
    for (const float value : values) single(value);
  }

  void texts(const std::vector<std::string>& values) {
    count(values.size());
    for (const std::string& value : values) text(value);
  }

 private:
  std::string bytes_;
};

/// Reads what ByteWriter wrote. It never reads past the end, and a length is believed only if the
/// bytes for it are there.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  bool at_end() const { return rest_.empty(); }

  std::string_view raw(std::uint64_t size) {
    require_valid(size <= rest_.size(), "it is cut short");
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }

  std::uint64_t fixed(std::size_t size) {
    const std::string_view bytes = raw(size);
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < size; ++i) {
      value |= std::uint64_t{static_cast<std::uint8_t>(bytes[i])} << (8 * i);
    }
    return value;
  }

  /// A count of at most `most`.
  std::size_t count(std::uint64_t most) {
    std::uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      require_valid(shift < 63, "a count is too large");
      const std::uint64_t byte = fixed(1);
      value |= (byte & 127) << shift;
      if (byte < 128) break;
    }
    require_valid(value <= most, "a count or code is out of range");
    return value;
  }

  /// The number of items that follow, each of at least `item_size` bytes.
  std::size_t length(std::size_t item_size = 1) { return count(rest_.size() / item_size); }

  template <class Enum>
  Enum choice(Enum last) {
    return static_cast<Enum>(count(static_cast<std::uint64_t>(last)));
  }

  double real() { return bit_cast<double>(fixed(8)); }
  float single() { return bit_cast<float>(static_cast<std::uint32_t>(fixed(4))); }
  std::string text() { return std::string(raw(length())); }

  std::vector<double> reals() {
    std::vector<double> values(length(8));
    for (double& value : values) value = real();
    return values;
  }

  std::vector<float> singles() {
    std::vector<float> values(length(4));
    for (float& value : values) value = single();
    return values;
  }

  std::vector<std::string> texts() {
    std::vector<std::string> values(length());
    for (std::string& value : values) value = text();
    return values;
  }

 private:
  std::string_view rest_;
};

}  // namespace stillwood::detail
