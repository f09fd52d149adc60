// Text with its spelling folded away, so that "Two  Year " and "two year" compare equal.
//
// Folding lowers the case of Latin, Greek and Cyrillic letters, parts accents from their letters
// as Unicode's NFD does, drops white space at both ends, and turns each run of it into one space.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace stillwood::detail {

/// Takes one character off UTF-8 text. A byte that is not UTF-8 stands for itself, past Unicode.
inline char32_t take_character(std::string_view& text) {
  const auto byte = [&](std::size_t i) -> char32_t { return static_cast<std::uint8_t>(text[i]); };
  const char32_t lead = byte(0);
  const std::size_t size = lead < 0xc2 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  char32_t character = lead & (0x7fU >> size);
  std::size_t read = 1;
  for (; read < size && read < text.size() && byte(read) >> 6 == 2; ++read) {
    character = character << 6 | (byte(read) & 0x3f);
  }
  const bool whole = size > 1 && read == size;
  text.remove_prefix(whole ? size : 1);
  return whole ? character : lead < 0x80 ? lead : 0x200000 + lead;
}

inline bool is_white_space(char32_t c) {
  return (c >= 9 && c <= 13) || c == ' ' || c == 0xa0 || (c >= 0x2000 && c <= 0x200a) ||
         c == 0x202f || c == 0x3000;
}

inline char32_t lower_case(char32_t c) {
  struct Capitals {
    char32_t first;
    char32_t last;
    int to_small;  // Where this is 1, capitals and small letters take turns.
  };
  static constexpr Capitals runs[] = {
      {0x41, 0x5a, 32},     {0xb5, 0xb5, 775},  {0xc0, 0xd6, 32},     {0xd8, 0xde, 32},
      {0x100, 0x12e, 1},    {0x132, 0x136, 1},  {0x139, 0x147, 1},    {0x14a, 0x176, 1},
      {0x178, 0x178, -121}, {0x179, 0x17d, 1},  {0x17f, 0x17f, -268}, {0x1a0, 0x1a0, 1},
      {0x1af, 0x1af, 1},    {0x218, 0x21a, 1},  {0x386, 0x386, 38},   {0x388, 0x38a, 37},
      {0x38c, 0x38c, 64},   {0x38e, 0x38f, 63}, {0x391, 0x3a1, 32},   {0x3a3, 0x3ab, 32},
      {0x3c2, 0x3c2, 1},    {0x400, 0x40f, 80}, {0x410, 0x42f, 32},   {0x490, 0x4be, 1},
      {0x1ea0, 0x1ef8, 1}};
  for (const auto& [first, last, to_small] : runs) {
    if (c < first) break;
    if (c <= last && (to_small != 1 || (c - first) % 2 == 0)) {
      return static_cast<char32_t>(static_cast<int>(c) + to_small);
    }
  }
  return c;
}

/// Appends a small letter, and after it each of its accents as a character of its own.
inline void append_decomposed(std::u32string& text, char32_t letter) {
  struct Accent {
    char32_t mark;
    std::u32string_view with;
    std::u32string_view without;
  };
  static constexpr Accent accents[] = {
      {0x300, U"àèìòùѐѝầằềồờừỳ", U"aeiouеиâăêôơưy"},
      {0x301, U"áéíóúýćĺńŕśźΐάέήίΰόύώѓќấắếốớứ", U"aeiouyclnrszϊαεηιϋουωгкâăêôơư"},
      {0x302, U"âêîôûĉĝĥĵŝŵŷậệộ", U"aeioucghjswyạẹọ"},
      {0x303, U"ãñõĩũẫẵẽễỗỡữỹ", U"anoiuâăeêôơưy"},
      {0x304, U"āēīōū", U"aeiou"},
      {0x306, U"ăĕğĭŏŭйўặ", U"aegiouиуạ"},
      {0x307, U"ċėġİż", U"cegiz"},
      {0x308, U"äëïöüÿϊϋёї", U"aeiouyιυеі"},
      {0x309, U"ảẩẳẻểỉỏổởủửỷ", U"aâăeêioôơuưy"},
      {0x30a, U"åů", U"au"},
      {0x30b, U"őű", U"ou"},
      {0x30c, U"čďěľňřšťž", U"cdelnrstz"},
      {0x31b, U"ơư", U"ou"},
      {0x323, U"ạẹịọợụựỵ", U"aeioơuưy"},
      {0x326, U"șț", U"st"},
      {0x327, U"çģķļņŗşţ", U"cgklnrst"},
      {0x328, U"ąęįų", U"aeiu"}};
  for (const auto& [mark, with, without] : accents) {
    const std::size_t place = with.find(letter);
    if (place == std::u32string_view::npos) continue;
    append_decomposed(text, without[place]);
    text.push_back(mark);
    return;
  }
  text.push_back(letter);
}

inline std::u32string folded(std::string_view text) {
  std::u32string result;
  bool after_space = false;
  while (!text.empty()) {
    const char32_t c = lower_case(take_character(text));
    if (is_white_space(c)) {
      after_space = !result.empty();
      continue;
    }
    if (after_space) result.push_back(' ');
    after_space = false;
    if (c < 0x80) {
      result.push_back(c);
    } else if (c == U'ß') {
      result.append(U"ss");
    } else {
      append_decomposed(result, c);
    }
  }
  return result;
}

}  // namespace stillwood::detail
