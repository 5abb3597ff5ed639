#pragma once

#include <optional>
#include <string>

#include "core/languages/cuda/compiled.hpp"

namespace gridlens::cuda {

/// The template instance that a launch needs, if its kernel is a template. Arguments that are not written are
/// deduced from the launch's buffers and numbers.
std::optional<std::string> instanceFor(const syntax::Tree& tree, const Experiment& experiment, std::size_t launch);

/// The kernel of the launch's name whose parameters fit its arguments best. Throws an Error that lists the kernels.
const Kernel& findKernel(const Compiled& compiled, const Experiment& experiment, std::size_t launch);

/// "the kernels are add, demo::fold<…>"
std::string listKernels(const Compiled& compiled);

}  // namespace gridlens::cuda
