// Whole files in and out. A write either replaces the file completely or leaves it as it was.
#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <system_error>

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

#include "stillwood/core/error.hpp"

namespace stillwood::detail {

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] inline void fail_io(const char* action, const std::string& path, int code) {
  throw Error(ErrorKind::io,
              concat("cannot ", action, " '", path, "': ", std::generic_category().message(code)),
              code);
}

/// Reads a file to its end, or only so far as to see that it does not start with `magic`.
inline std::string read_file(const std::string& path, std::string_view magic) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) fail_io("read", path, errno);
  constexpr std::size_t chunk = std::size_t{1} << 16;
  std::string bytes;
  std::size_t got = 0;
  do {
    const std::size_t size = bytes.size();
    bytes.resize(size + chunk);
    got = std::fread(&bytes[size], 1, chunk, file.get());
    if (std::ferror(file.get()) != 0) fail_io("read", path, errno);
    bytes.resize(size + got);
  } while (got == chunk && bytes.compare(0, magic.size(), magic) == 0);
  return bytes;
}

inline bool flush_to_disk(std::FILE* file) {
  if (std::fflush(file) != 0) return false;
#if __has_include(<unistd.h>)
  if (fsync(fileno(file)) != 0) return false;
#endif
  return true;
}

/// Writes beside the file and renames. A link is followed, and an old file's permissions are kept.
inline void write_file(const std::string& path, std::string_view bytes) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  if (fs::is_directory(old)) fail_io("write", path, EISDIR);
  require(!fs::exists(old) || fs::is_regular_file(old), "cannot write '", path,
          "': it is not a regular file");
  const fs::path target = fs::exists(old) ? fs::canonical(path) : fs::path(path);
  const fs::path draft = target.parent_path() / concat(".stillwood-", std::random_device{}());
  File file(std::fopen(draft.string().c_str(), "wbx"));
  if (!file) fail_io("write", path, errno);
  if (fs::exists(old)) fs::permissions(draft, old.permissions(), error);
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
                       flush_to_disk(file.get());
  int code = written ? 0 : errno;
  file.reset();
  if (written) {
    fs::rename(draft, target, error);
    if (!error) return;
    code = error.value();
  }
  fs::remove(draft, error);
  fail_io("write", path, code);
}

}  // namespace stillwood::detail
