#include "core/languages/program/build_cache.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <vector>

#include "core/base/error.hpp"
#include "core/platform/temporary_folder.hpp"

namespace gridlens::program {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kKeptBuilds = 64;

/// Empty if the user has none.
fs::path cacheRoot() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  if (cache && *cache == '/') return fs::path(cache) / "gridlens/programs";
  return home && *home == '/' ? fs::path(home) / ".cache/gridlens/programs" : fs::path();
}

Folder pathOf(const std::shared_ptr<const TemporaryFolder>& owner) { return {owner, &owner->path()}; }

/// Null if it cannot be made.
Folder scratchIn(const fs::path& root) try {
  return root.empty() ? nullptr : pathOf(std::make_shared<const TemporaryFolder>(root));
} catch (const Error&) {
  return nullptr;
}

bool holds(const fs::path& folder, const std::string& key) {
  std::ostringstream stored;
  stored << std::ifstream(folder / "key", std::ios::binary).rdbuf();
  return stored.view() == key;
}

void dropOldest(const fs::path& root) {
  std::error_code ignored;
  std::vector<std::pair<fs::file_time_type, fs::path>> builds;
  for (const auto& entry : fs::directory_iterator(root, ignored))
    builds.emplace_back(entry.last_write_time(ignored), entry.path());
  std::ranges::sort(builds, std::greater());
  for (std::size_t old = kKeptBuilds; old < builds.size(); ++old) fs::remove_all(builds[old].second, ignored);
}

}  // namespace

Folder cachedFolder(const std::string& key, const std::function<void(const fs::path&)>& fill) {
  std::error_code failure;
  const fs::path root = cacheRoot();
  const fs::path place = root / fmt::format("{:016x}", std::hash<std::string>()(key));
  if (!root.empty() && holds(place, key)) {
    fs::last_write_time(place, fs::file_time_type::clock::now(), failure);
    return std::make_shared<const fs::path>(place);
  }
  Folder scratch = scratchIn(root);
  const bool isInCache = scratch != nullptr;
  if (!isInCache) scratch = pathOf(std::make_shared<const TemporaryFolder>());
  fill(*scratch);
  if (!isInCache) return scratch;
  if (!(std::ofstream(*scratch / "key", std::ios::binary) << key << std::flush)) return scratch;
  fs::rename(*scratch, place, failure);
  dropOldest(root);
  return failure ? scratch : std::make_shared<const fs::path>(place);
}

}  // namespace gridlens::program
