#include "core/platform/installation.hpp"

#include <fmt/core.h>
#include <sys/auxv.h>

#include <bit>
#include <cstdlib>
#include <sstream>
#include <vector>

namespace gridlens {
namespace {

namespace fs = std::filesystem;

/// Above build/bin.
std::optional<fs::path> findCheckout() {
  const fs::path root = besideThisProgram("../..").lexically_normal();
  std::error_code missing;
  return fs::exists(root / "scripts/set-up", missing) ? std::optional(root) : std::nullopt;
}

}  // namespace

std::string variableOr(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

fs::path besideThisProgram(std::string_view name) {
  // An autograder's chroot has no /proc to ask.
  std::error_code ignored;
  static const fs::path self = fs::canonical(std::bit_cast<const char*>(getauxval(AT_EXECFN)), ignored);
  return self.parent_path() / name;
}

std::vector<fs::path> cudaFolders() {
  std::vector<fs::path> folders;
  std::istringstream list(variableOr("GRIDLENS_CUDA_PATH", ""));
  for (std::string folder; std::getline(list, folder, ':');)
    if (folder.starts_with('/')) folders.emplace_back(folder);
  return folders;
}

std::string userDataFolder() { return variableOr("XDG_DATA_HOME", variableOr("HOME", "") + "/.local/share"); }

std::optional<fs::path> findDownload(std::string_view name) {
  std::vector<fs::path> places;
  if (const auto checkout = findCheckout()) places.push_back(*checkout / ".deps");
  std::istringstream data(userDataFolder() + ":/usr/local/share");
  for (std::string folder; std::getline(data, folder, ':');) places.push_back(fs::path(folder) / "gridlens");
  for (const fs::path& place : places)
    if (std::error_code missing; place.is_absolute() && fs::is_directory(place / name, missing)) return place / name;
  return std::nullopt;
}

std::string downloadCommand(std::string_view name) {
  if (name == "nvcc" && !cudaFolders().empty()) return "pip install nvidia-cuda-nvcc";
  const auto checkout = findCheckout();
  return checkout ? fmt::format("{} --{}", (*checkout / "scripts/set-up").string(), name)
                  : fmt::format("gridlens-download {}", name);
}

}  // namespace gridlens
