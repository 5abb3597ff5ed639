#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "core/model/run.hpp"
#include "core/model/source.hpp"

namespace gridlens::cuda {

/// Directives for a file that has none.
struct Proposal {
  std::string directives;
  /// For each launch, what is made up of it: "the block", and the names of constants.
  std::vector<std::vector<std::string>> guesses;
  std::vector<Diagnostic> warnings;
};

/// Follows the launches that the text has, and tries what it has to guess. With --launch, only those kernels get
/// directives. Cached; --set and --debug do not change it. Throws Error or Cancelled.
std::shared_ptr<const Proposal> propose(const Source& source, const std::stop_token& stop);

/// Sets Finding::guess where a finding may come from the proposal and not from the kernel.
void markGuesses(Run& run, const Source& source);

}  // namespace gridlens::cuda
