#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Where the parts of gridlens are, in a build tree and once installed.

namespace gridlens {

/// A variable of the environment, unless it is unset or empty.
std::string variableOr(const char* name, const std::string& otherwise);

/// The programs and the runtime library stand side by side; what is on the PATH is a link to one of them.
std::filesystem::path besideThisProgram(std::string_view name);

/// The folders of $GRIDLENS_CUDA_PATH, by which the wheel's launcher names those of NVIDIA's wheels. Each has the shape
/// of a toolkit, and may hold only a part of one. None for a gridlens that was built with a toolkit.
std::vector<std::filesystem::path> cudaFolders();

/// $XDG_DATA_HOME, or its default.
std::string userDataFolder();
/// The folder of "python" or "nvcc", if it has been downloaded: into the checkout, for this user, or for all.
std::optional<std::filesystem::path> findDownload(std::string_view name);
/// The command that downloads it.
std::string downloadCommand(std::string_view name);

}  // namespace gridlens
