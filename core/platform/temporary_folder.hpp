#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "core/platform/process.hpp"

namespace gridlens {

/// A fresh folder that goes with its owner, or with this process. Everything here throws Error.
class TemporaryFolder {
 public:
  /// Within the system's folder for such things.
  TemporaryFolder();
  explicit TemporaryFolder(const std::filesystem::path& parent);
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return m_path; }
  std::string operator/(std::string_view name) const { return m_path / name; }
  /// A fresh folder within this one.
  std::filesystem::path makeFolder() const;
  /// Makes the folders on the way, and returns the file's path.
  std::string write(std::string_view name, std::string_view bytes) const;

 private:
  std::filesystem::path m_path;
  std::unique_ptr<Process> m_janitor = Process::removeAtOurDeath(m_path);
};

}  // namespace gridlens
