#include "core/platform/landlock.hpp"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "core/base/error.hpp"

namespace gridlens {
namespace {

// The kernel that runs us may be newer than the headers, so what came after the first version is spelled out.
constexpr std::uint64_t kFirstRights = (LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1;
constexpr std::uint64_t kMoveRight = 1 << 13;      // Version 2.
constexpr std::uint64_t kTruncateRight = 1 << 14;  // Version 3.
constexpr std::uint64_t kBothScopes = 3;           // Version 6: signals and abstract sockets stay within.

struct RulesetAttributes {
  std::uint64_t files = 0;
  std::uint64_t network = 0;
  std::uint64_t scopes = 0;
};

constexpr std::uint64_t kReading =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
constexpr std::uint64_t kRightsOfAFile =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | kTruncateRight;

/// What is missing needs no rule. Nor does a link: it would hand over whatever it points to.
void allow(int ruleset, const std::filesystem::path& path, std::uint64_t rights) {
  const int opened = open(path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC);
  if (opened < 0) return;
  struct stat kind{};
  const landlock_path_beneath_attr rule{
      fstat(opened, &kind) == 0 && S_ISDIR(kind.st_mode) ? rights : rights & kRightsOfAFile, opened};
  if (!S_ISLNK(kind.st_mode)) syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
  close(opened);
}

}  // namespace

int landlockVersion() {
  return static_cast<int>(
      std::max(0L, syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION)));
}

int makeRuleset(const Confinement& confinement) {
  const int version = confinementSupport().landlock;
  const RulesetAttributes handled{
      .files = kFirstRights | (version >= 2 ? kMoveRight : 0) | (version >= 3 ? kTruncateRight : 0),
      .scopes = version >= 6 ? kBothScopes : 0};
  const auto ruleset = static_cast<int>(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0));
  if (ruleset < 0) throw Error("cannot confine a process: " + std::generic_category().message(errno));

  for (const auto& path : confinement.readable) allow(ruleset, path, kReading);
  for (const auto& path : confinement.listable) allow(ruleset, path, LANDLOCK_ACCESS_FS_READ_DIR);
  allow(ruleset, confinement.scratch, handled.files & ~(LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK));
  allow(ruleset, "/dev/null", handled.files);
  if (confinement.usesGpu) {
    for (const char* path : {"/proc", "/sys"}) allow(ruleset, path, kReading);
    std::error_code ignored;
    for (const auto& device : std::filesystem::directory_iterator("/dev", ignored))
      if (device.path().filename().string().starts_with("nvidia") || device.path() == "/dev/dxg")
        allow(ruleset, device.path(), handled.files & (kReading | kRightsOfAFile));
  }
  return ruleset;
}

}  // namespace gridlens
