#include "core/platform/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/platform/process.hpp"

namespace gridlens {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

[[noreturn]] void failWithErrno(const char* verb, const std::string& path) {
  const std::string cause = std::generic_category().message(errno);
  throw Error(std::string("cannot ") + verb + " this file: " + cause, path);
}

}  // namespace

std::string readFile(const std::string& path, std::size_t maxBytes, std::string_view remedy) {
  const File file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) failWithErrno("read", path);
  std::string bytes;
  std::array<char, 65536> piece;
  while (std::feof(file.get()) == 0) {
    const std::size_t count = std::fread(piece.data(), 1, piece.size(), file.get());
    if (std::ferror(file.get()) != 0) failWithErrno("read", path);
    bytes.append(piece.data(), count);
    if (bytes.size() > maxBytes)
      throw Error("this file is over " + bytesText(static_cast<double>(maxBytes)) + std::string(remedy), path);
  }
  return bytes;
}

TextFile readTextFile(const std::string& path) {
  return decodeText(readFile(path, limits().sourceBytes, "; --max-source raises the limit"), path);
}

void makeFolder(const std::string& path) {
  std::error_code failure;
  std::filesystem::create_directories(path, failure);
  if (failure) throw Error("cannot make this folder: " + failure.message(), path);
}

void writeTextFile(const std::string& path, const TextFile& file) { writeFile(path, encodeText(file)); }

void writeFile(const std::string& path, std::string_view bytes) {
  std::error_code unresolved;
  const std::filesystem::path resolved = std::filesystem::weakly_canonical(path, unresolved);
  const std::filesystem::path target = unresolved ? std::filesystem::path(path) : resolved;

  struct stat old{};
  const bool existed = ::stat(target.c_str(), &old) == 0;
  if (existed && !S_ISREG(old.st_mode)) throw Error("cannot write this file: it is not a regular file", path);
  // Renaming would replace a read-only file too.
  if (existed && ::access(target.c_str(), W_OK) != 0) failWithErrno("write", path);

  static std::atomic<unsigned> saves;
  const std::filesystem::path draft =
      target.parent_path() / (".gridlens-" + std::to_string(::getpid()) + "-" + std::to_string(saves++) + ".tmp");
  const auto janitor = Process::removeAtOurDeath(draft);
  const File out(std::fopen(draft.c_str(), "wbxe"), std::fclose);
  if (!out) failWithErrno("write", path);
  if (existed) ::fchmod(::fileno(out.get()), old.st_mode & 07777);
  if ((bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), out.get()) == bytes.size()) &&
      std::fflush(out.get()) == 0 && ::fsync(::fileno(out.get())) == 0 &&
      std::rename(draft.c_str(), target.c_str()) == 0)
    return;
  const int cause = errno;
  ::unlink(draft.c_str());
  errno = cause;
  failWithErrno("write", path);
}

}  // namespace gridlens
