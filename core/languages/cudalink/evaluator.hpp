#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "core/directives/experiment.hpp"
#include "core/languages/cudalink/term.hpp"

namespace gridlens::cudalink {

/// Thrown where the snippet cannot go on without a value that is pending.
struct ResultNeeded : std::exception {};

/// Stands for a kernel's result before the kernel has run, and for all that is computed from it.
Term pending();

struct LinkAnswer {
  Term value;
  bool isResult = false;  // It comes from a kernel, so a statement that shows it is printed.
};

/// Answers the calls of CUDALink's own functions, with their arguments evaluated, and no others.
using Link = std::function<std::optional<LinkAnswer>(const Call&)>;

/// Hears the terms of each line that is printed.
using LineListener = std::function<void(const Terms&)>;

/// Evaluates the snippet from top to bottom and appends what it prints to `output`. Source::settings replace the
/// values that it assigns. Throws Error, Cancelled or ResultNeeded.
void evaluateSnippet(const Source& source, const Link& link, std::string& output, const std::stop_token& stop,
                     const LineListener& listener = {});

}  // namespace gridlens::cudalink
