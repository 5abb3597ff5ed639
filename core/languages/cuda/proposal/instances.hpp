#pragma once

#include "core/languages/cuda/proposal/launch_draft.hpp"

namespace gridlens::cuda {

/// A kernel template with its arguments.
struct Instance {
  std::string name;  // "reduce<float, 256>"; empty where no argument can be made up, as for a functor.
  KernelTraits::Numbers numbers;
};

/// Takes each argument from the launch, else from its default, else makes it up. A name that the launch's arguments
/// lack a value for gets the one that was chosen. `launch` may be null.
Instance instanceOf(const Source& source, const syntax::Tree& tree, const syntax::Node& kernel,
                    written::WrittenLaunch* launch);

}  // namespace gridlens::cuda
