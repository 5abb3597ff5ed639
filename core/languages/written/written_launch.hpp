#pragma once

#include <string>
#include <vector>

#include "core/languages/written/host_names.hpp"

namespace gridlens::written {

/// A part of a launch.
struct Part {
  std::string text;   // As it is written, on one line.
  std::string value;  // As an expression of the directives; empty if it is none.
};

/// A launch as host code writes it.
struct WrittenLaunch {
  Notation notation = Notation::Cuda;
  std::string kernel;  // Without template arguments.
  std::vector<Part> templateArguments;
  Part grid;   // Where the notation counts threads, its value is `cover(…)`. CUDALink may leave it out.
  Part block;  // Triton's text is that of num_warps.
  Part sharedBytes;
  Part stream;
  std::vector<Part> arguments;
  Definitions definitions;  // Those in scope.
  std::size_t offset = 0;
  int line = 0;
};

/// The launches of a text in any notation that `translate` writes. A malformed one throws an Error with no file.
std::vector<WrittenLaunch> findLaunches(std::string_view text);
/// The well-formed launches among the tokens of CUDA C++. `helpers` is as for HostNames.
std::vector<WrittenLaunch> findCudaLaunches(Tokens tokens, const std::vector<std::string_view>& helpers);

/// A constant directive in the making.
struct Constant {
  std::string name;
  std::string value;  // Empty if the text gives it none.
  std::string type;

  std::string directive() const;
};

/// The constants that the expressions need, each after those that it reads.
std::vector<Constant> constantsFor(const std::vector<std::string>& expressions, const Definitions& definitions);

}  // namespace gridlens::written
