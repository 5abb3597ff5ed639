#pragma once

#include <string>

#include "core/languages/host.hpp"

namespace gridlens::python {

/// The user's Python, about to run resources/python/gridlens_host on a source. Throws an Error if there is no Python.
/// `job` is "numba" or "triton" for a script, and "compile" for a launch of a Triton file with directives.
Host hostFor(const Source& source, const std::string& job);

/// Whether this is a Python file that makes its own launches.
bool isScript(const Source& source);

/// The host of such a file.
Host scriptHost(const Source& source);

}  // namespace gridlens::python
