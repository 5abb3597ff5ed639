#pragma once

#include <string>
#include <vector>

#include "core/languages/cuda/outline.hpp"

namespace gridlens::cuda {

/// The sources as NVRTC can take them.
struct DeviceCode {
  std::vector<std::string> texts;        // One for each file, with every byte that remains in its old place.
  std::vector<std::string> hostHeaders;  // Includes of libraries that only host code can use.
  std::vector<std::string> headers;      // The stand-ins for parts of the standard library that it uses.
};

/// Blanks host functions and variables, and the types and constants that neither device code nor `instances` uses.
DeviceCode blankHostCode(const SourceFiles& sources, const Outline& outline, const std::vector<std::string>& instances);

}  // namespace gridlens::cuda
