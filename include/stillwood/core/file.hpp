// Whole files in and out. A written file ends up as fopen(path, "wb") would leave it, but a reader
// sees the old bytes or the new ones, and a failure leaves the old ones.
//
// The bytes go to a draft beside the file, which takes on the file's owner and permissions, and is
// renamed over it. Where the file may be written but no draft can take its place, as when it is
// another user's, it is overwritten instead. Only a full disk is then sure to leave it whole.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#ifndef _WIN32
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif
#ifdef __linux__
#include <sys/xattr.h>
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

/// Writes through to the disk. A failure sets errno.
inline bool write_through(std::FILE* file, std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size()) return false;
  if (std::fflush(file) != 0) return false;
#ifndef _WIN32
  if (fsync(fileno(file)) != 0) return false;
#endif
  return true;
}

/// Gives a draft the owner, the group, the permissions and the access list of an open file.
inline bool take_on_access([[maybe_unused]] std::FILE* draft, [[maybe_unused]] std::FILE* old) {
#ifndef _WIN32
  struct stat own = {};
  struct stat wanted = {};
  if (fstat(fileno(draft), &own) != 0 || fstat(fileno(old), &wanted) != 0) return false;
  if ((own.st_uid != wanted.st_uid || own.st_gid != wanted.st_gid) &&
      fchown(fileno(draft), wanted.st_uid, wanted.st_gid) != 0) {
    return false;
  }
  if (own.st_mode != wanted.st_mode && fchmod(fileno(draft), wanted.st_mode & 07777) != 0)
    return false;
#endif
#ifdef __linux__
  const char* const name = "system.posix_acl_access";
  std::string list(std::size_t{1} << 16, '\0');  // The most that an attribute can hold.
  const auto size = fgetxattr(fileno(old), name, list.data(), list.size());
  if (size > 0)
    return fsetxattr(fileno(draft), name, list.data(), static_cast<std::size_t>(size), 0) == 0;
  fremovexattr(fileno(draft), name);  // The draft may have inherited one from its folder.
#endif
  return true;
}

/// Makes a rename last through a power cut, where the file system can.
inline void sync_folder([[maybe_unused]] const std::filesystem::path& folder) {
#ifndef _WIN32
  const int opened = open((folder / ".").c_str(), O_RDONLY | O_CLOEXEC);
  if (opened < 0) return;
  fsync(opened);
  close(opened);
#endif
}

/// Puts a new file in the place of `target`, which `old` has open if it exists. Gives 0, or errno.
inline int replace_by_draft(const std::filesystem::path& target, File old, std::string_view bytes) {
  const auto draft = target.parent_path() / concat(".stillwood-", std::random_device{}());
  File file(std::fopen(draft.string().c_str(), "wbx"));
  if (!file) return errno;
  const bool written =
      (!old || take_on_access(file.get(), old.get())) && write_through(file.get(), bytes);
  int code = written ? 0 : errno;
  file.reset();
  old.reset();
  std::error_code error;
  if (written) {
    std::filesystem::rename(draft, target, error);
    code = error.value();
  }
  if (code == 0) {
    sync_folder(target.parent_path());
  } else {
    std::filesystem::remove(draft, error);
  }
  return code;
}

/// Writes over a file, beginning with the part that needs new room. Gives 0, or errno.
inline int overwrite(const std::string& path, std::string_view bytes) {
  std::error_code error;
  const auto old_size = static_cast<std::size_t>(std::filesystem::file_size(path, error));
  if (error) return error.value();
  const File start(std::fopen(path.c_str(), "r+b"));
  if (!start) return errno;
  File end(std::fopen(path.c_str(), "ab"));
  if (!end) return errno;
  const std::size_t reused = std::min(old_size, bytes.size());
  const bool written = write_through(end.get(), bytes.substr(reused)) &&
                       write_through(start.get(), bytes.substr(0, reused));
  const int code = written ? 0 : errno;
  end.reset();
  std::filesystem::resize_file(path, written ? bytes.size() : old_size, error);
  return written ? error.value() : code;
}

/// Where a chain of links ends, whether or not a file is there yet.
inline std::filesystem::path follow_links(const std::string& path) {
  std::filesystem::path target(path);
  for (int n_links = 0; n_links <= 40; ++n_links) {  // As many as Linux follows.
    std::error_code not_a_link;
    const auto next = std::filesystem::read_symlink(target, not_a_link);
    if (not_a_link) return target;
    target = target.parent_path() / next;
  }
  fail_io("write", path, ELOOP);
}

inline void write_file(const std::string& path, std::string_view bytes) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) fail_io("write", path, error.value());
  if (fs::is_directory(status)) fail_io("write", path, EISDIR);
  const bool exists = fs::exists(status);
  require(!exists || fs::is_regular_file(status), "cannot write '", path,
          "': it is not a regular file");
  // Opening to append changes nothing, and asks the system whether the file may be written.
  File old(exists ? std::fopen(path.c_str(), "ab") : nullptr);
  if (exists && !old) fail_io("write", path, errno);
  int code = replace_by_draft(follow_links(path), std::move(old), bytes);
  // The folder is closed, the owner cannot be kept, or the file is mounted by itself.
  const bool irreplaceable =
      code == EACCES || code == EROFS || code == EPERM || code == EINVAL || code == EBUSY;
  if (exists && irreplaceable) code = overwrite(path, bytes);
  if (code != 0) fail_io("write", path, code);
}

}  // namespace stillwood::detail
