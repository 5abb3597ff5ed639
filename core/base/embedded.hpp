#pragma once

#include <span>
#include <string_view>

namespace gridlens {

struct EmbeddedFile {
  std::string_view path;  // From the project's root: "kernels/diagnostic.cu".
  std::string_view text;
};

/// Everything in kernels/ and resources/, sorted by path within each folder.
std::span<const EmbeddedFile> embeddedFiles();

}  // namespace gridlens
