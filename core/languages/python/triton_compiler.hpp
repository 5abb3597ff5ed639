#pragma once

#include <memory>
#include <stop_token>

#include "core/directives/experiment.hpp"

namespace gridlens::python {

/// A Triton kernel, specialised for the arguments of a launch.
struct TritonKernel {
  std::string ptx;
  std::string entry;
  std::uint64_t threads = 0;
  std::uint64_t sharedBytes = 0;
  std::vector<std::string> names;                          // Of all its parameters in the source.
  std::vector<std::pair<std::string, std::string>> types;  // Of those that the entry takes: {"x", "*fp32"}.
  std::size_t hiddenParameters = 0;                        // Null pointers, after those.
  Meta numbers;  // What it was compiled with. Only those that the launch does not give hold for other launches.
};

/// Runs the user's Python on the kernel's definition, unless the same specialisation has been compiled before.
/// Throws Error or Cancelled.
std::shared_ptr<const TritonKernel> compileTritonLaunch(const Source& source, const Experiment& experiment,
                                                        std::size_t launch, const std::stop_token& stop);

}  // namespace gridlens::python
