// The few steps of core/file.hpp that differ between Windows and POSIX. Unless one says otherwise,
// a failure sets errno.
#pragma once

#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <vector>

#include <fcntl.h>
#include <sys/stat.h>
#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif
#ifdef __linux__
#include <sys/xattr.h>
#endif

#ifdef _WIN32
// As windows.h has them, whose macros would reach the programs that include this header.
extern "C" {
__declspec(dllimport) int __stdcall GetFileSecurityW(const wchar_t*, unsigned long, void*,
                                                     unsigned long, unsigned long*);
__declspec(dllimport) int __stdcall SetFileSecurityW(const wchar_t*, unsigned long, void*);
}
#endif

namespace stillwood::detail {

using FilePath = std::filesystem::path;

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

struct OpenFile {
  const FilePath& path;
  std::FILE* file;
};

inline int errno_of(const std::error_code& error) {
  return error.default_error_condition().value();
}

#ifdef _WIN32

inline FilePath native_path(const std::string& text) {
#ifdef __cpp_lib_char8_t
  return std::u8string(text.begin(), text.end());
#else
  return std::filesystem::u8path(text);
#endif
}

inline File open_file(const FilePath& path, std::string_view mode) {
  return File(_wfopen(path.c_str(), std::wstring(mode.begin(), mode.end()).c_str()));
}

inline File create_file(const FilePath& path) {
  const int made = _wopen(path.c_str(), _O_CREAT | _O_EXCL | _O_WRONLY | _O_BINARY | _O_NOINHERIT,
                          _S_IREAD | _S_IWRITE);
  return File(made < 0 ? nullptr : _fdopen(made, "wb"));
}

inline bool sync_file(std::FILE* file) { return _commit(_fileno(file)) == 0; }

inline void sync_folder(const FilePath& /*folder*/) {}

inline bool take_on_access(const OpenFile& draft, const OpenFile& old) {
  constexpr unsigned long access_list = 4;
  std::vector<unsigned long> list(std::size_t{1} << 15);  // Twice the most that one can hold.
  unsigned long size = sizeof list[0] << 15;
  if (GetFileSecurityW(old.path.c_str(), access_list, list.data(), size, &size) != 0 &&
      SetFileSecurityW(draft.path.c_str(), access_list, list.data()) != 0) {
    return true;
  }
  errno = EPERM;
  return false;
}

/// A file cannot be replaced while a reader or a virus scanner has it open, so this waits a second.
inline int rename_over(const FilePath& from, const FilePath& to) {
  for (int attempt = 0; attempt < 100; ++attempt) {
    std::error_code error;
    std::filesystem::rename(from, to, error);
    if (!error) return 0;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return ETXTBSY;
}

#else

inline FilePath native_path(const std::string& text) { return text; }

inline File open_file(const FilePath& path, const char* mode) {
  return File(std::fopen(path.c_str(), mode));
}

/// Fails if it exists.
inline File create_file(const FilePath& path) { return open_file(path, "wbx"); }

inline bool sync_file(std::FILE* file) { return fsync(fileno(file)) == 0; }

/// Makes a rename last through a power cut, where the file system can.
inline void sync_folder(const FilePath& folder) {
  const int opened = open((folder / ".").c_str(), O_RDONLY | O_CLOEXEC);
  if (opened < 0) return;
  fsync(opened);
  close(opened);
}

/// Gives a draft the owner, the group, the permissions and the access list of a file.
inline bool take_on_access(const OpenFile& draft, const OpenFile& old) {
  const int to = fileno(draft.file);
  const int from = fileno(old.file);
  struct stat own = {};
  struct stat wanted = {};
  if (fstat(to, &own) != 0 || fstat(from, &wanted) != 0) return false;
  if ((own.st_uid != wanted.st_uid || own.st_gid != wanted.st_gid) &&
      fchown(to, wanted.st_uid, wanted.st_gid) != 0) {
    return false;
  }
  if (own.st_mode != wanted.st_mode && fchmod(to, wanted.st_mode & 07777) != 0) return false;
#ifdef __linux__
  const char* const name = "system.posix_acl_access";
  std::string list(std::size_t{1} << 16, '\0');  // The most that an attribute can hold.
  const auto size = fgetxattr(from, name, list.data(), list.size());
  if (size > 0) return fsetxattr(to, name, list.data(), static_cast<std::size_t>(size), 0) == 0;
  fremovexattr(to, name);  // The draft may have inherited one from its folder.
#endif
  return true;
}

/// Gives 0, or errno.
inline int rename_over(const FilePath& from, const FilePath& to) {
  std::error_code error;
  std::filesystem::rename(from, to, error);
  return errno_of(error);
}

#endif

}  // namespace stillwood::detail
