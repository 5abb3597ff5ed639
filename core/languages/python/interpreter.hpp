#pragma once

#include <string>

#include "core/languages/host.hpp"

namespace gridlens::python {

/// The user's Python, about to run resources/python/gridlens_host on a source. Throws an Error if there is no Python.
/// `job` is "numba" or "triton" for a script, and "compile" for a launch of a Triton file with directives.
Host hostFor(const Source& source, const std::string& job);

}  // namespace gridlens::python
