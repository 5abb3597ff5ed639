#pragma once

#include "app/cli/options.hpp"

namespace gridlens::gui {

/// Returns the exit status. Call it before there is a QApplication: it makes its own, which needs no display.
int plotCommand(const cli::Options& options);

/// Runs `source` and writes the picture that `options` ask for. There must be a QApplication. Throws Error.
void plot(const Source& source, const cli::Options& options);

}  // namespace gridlens::gui
