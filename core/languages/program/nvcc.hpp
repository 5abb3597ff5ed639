#pragma once

#include <stop_token>

#include "core/languages/cuda/source_files.hpp"
#include "core/languages/program/build_cache.hpp"

namespace gridlens::program {

/// A whole program, linked to app/runtime.
struct Build {
  Folder folder;
  std::string executable;
  std::string ptx;
  std::string log;  // nvcc's and ptxas's.
};

/// Builds the program, or finds an earlier build of the same texts and options. Throws Error or Cancelled.
Build build(const Source& source, const cuda::SourceFiles& sources, const std::stop_token& stop);

}  // namespace gridlens::program
