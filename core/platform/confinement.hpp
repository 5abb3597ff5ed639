#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

// What a child process may reach. docs/confinement.md gives the reasons.

namespace gridlens {

/// The means of confinement that this machine offers.
struct ConfinementSupport {
  int landlock = 0;  // Its version; 0 without it.
  bool filtersCalls = false;
  bool changesUser = false;  // We are root, and can run a child as nobody in particular.
  bool limitsProcesses = false;
};

const ConfinementSupport& confinementSupport();

/// It holds for the child and for all that the child starts, as far as confinementSupport allows.
struct Confinement {
  std::vector<std::filesystem::path> readable;  // Files, and folders with all that is in them.
  std::vector<std::filesystem::path> listable;  // Folders of which only the names can be read.
  std::filesystem::path scratch;                // The one place to write to.
  bool usesGpu = false;                         // Its driver needs devices and calls that are otherwise denied.
};

/// The system's programs, libraries and headers, and the few of its settings that they read.
std::vector<std::filesystem::path> systemFiles();

/// Whether a confined process gets this variable of our environment, where tokens and keys are often kept.
bool isHarmlessVariable(std::string_view name);

/// A confined process calls this first. A child with Command::runsUsersCode is then confined further, so that it cannot
/// reach this process either, and gets so much memory for each of its processes.
void confineUsersCode(std::uint64_t memoryBytes);

}  // namespace gridlens
