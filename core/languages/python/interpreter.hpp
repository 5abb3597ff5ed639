#pragma once

#include <string>

#include "core/languages/host.hpp"
#include "core/platform/temporary_folder.hpp"

namespace gridlens::python {

/// The packages of app/python, written out.
struct Installation {
  std::shared_ptr<TemporaryFolder> folder;
  std::vector<std::string> environment;  // NAME=VALUE, for the Python that uses them.
};
Installation install();

/// The user's Python, about to run app/python/gridlens_host on a source. Throws an Error if there is no Python.
/// `job` is "script" for a script, and "compile" for a launch of a Triton file with directives.
Host hostFor(const Source& source, const std::string& job);

}  // namespace gridlens::python
