#include "core/platform/machine_memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <new>
#include <optional>
#include <string>

namespace gridlens {
namespace {

constexpr std::uint64_t kUnlimited = std::numeric_limits<std::uint64_t>::max();

/// The number after this word in a file of the system's, or at its start.
std::optional<std::uint64_t> numberIn(const std::filesystem::path& path, std::string_view after = {}) {
  std::ifstream file(path);
  for (std::string word; word != after && file >> word;) continue;
  std::uint64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

/// Each control group above ours may set one.
std::uint64_t limitOfContainer() {
  std::uint64_t limit = numberIn("/sys/fs/cgroup/memory/memory.limit_in_bytes").value_or(kUnlimited);
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::")) continue;
    std::filesystem::path group = "/sys/fs/cgroup";
    for (const std::filesystem::path& part : std::filesystem::path(line.substr(3)))
      limit = std::min(limit, numberIn((group /= part.relative_path()) / "memory.max").value_or(kUnlimited));
  }
  return limit;
}

std::uint64_t limitOfProcess(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : kUnlimited;
}

}  // namespace

std::uint64_t machineMemory() {
  static const std::uint64_t bytes =
      std::min({static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)), limitOfContainer(),
                limitOfProcess(RLIMIT_DATA), limitOfProcess(RLIMIT_AS)});
  return bytes;
}

void requireFreeMemory() {
  constexpr std::uint64_t kReserveKiB = 128 << 10;
  const auto available = numberIn("/proc/meminfo", "MemAvailable:");
  const std::uint64_t swap = numberIn("/proc/meminfo", "SwapFree:").value_or(0);
  const std::uint64_t own = numberIn("/proc/self/status", "VmRSS:").value_or(0);
  if ((available && *available + swap < kReserveKiB) || own + kReserveKiB > (machineMemory() >> 10) + swap)
    throw std::bad_alloc();
}

}  // namespace gridlens
