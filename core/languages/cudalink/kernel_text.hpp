#pragma once

#include <vector>

#include "core/directives/experiment.hpp"
#include "core/languages/cudalink/signature.hpp"

namespace gridlens::cudalink {

/// The sources of all loads as one CUDA file, with #line directives that lead back to the snippet.
struct KernelText {
  Source source;
  std::vector<std::string> scopes;  // For each load: what its kernel's name starts with.
};

/// Text that is read from a file counts as being on the line of its load. Included instead, it has no line in the
/// snippet, but the compiler's errors name their place in that file.
enum class SourceFiles { Inlined, Included };

KernelText kernelTextOf(const Source& snippet, const std::vector<Load>& loads, SourceFiles files);

}  // namespace gridlens::cudalink
