#pragma once

#include "app/cli/options.hpp"

namespace gridlens::gui {

/// `plot` for the pictures of the Steps tab. Throws Error.
void plotSteps(const Source& source, const cli::Options& options);

}  // namespace gridlens::gui
