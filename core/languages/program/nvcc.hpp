#pragma once

#include <stop_token>

#include "core/compiler/syntax_tree.hpp"
#include "core/directives/experiment.hpp"
#include "core/languages/program/build_cache.hpp"

namespace gridlens::program {

/// A whole program, linked to app/runtime.
struct Build {
  Folder folder;
  std::string executable;
  std::string ptx;
  std::string log;  // nvcc's and ptxas's.
};

/// Builds the program, or finds an earlier build of the same options and the same text after preprocessing. `tree` is
/// the source's. Throws Error or Cancelled.
Build build(const Source& source, const syntax::Tree& tree, const std::stop_token& stop);

}  // namespace gridlens::program
