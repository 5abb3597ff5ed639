#pragma once

#include "core/session/viewer.hpp"

// What the Python package asks of a Viewer besides. All but the last take the fields of `open`.
//
//   kernels  Gives {"kernels": [{"name", "parameters"}], "hasDirectives", "text"} for CUDA C++.
//   fill     Gives {"text"}: the source, in which the buffers named in the object "files" are read from those files.
//   judge    Gives {"solved", "reason"} for the run "view" of this source, as an answer to the lesson "lesson".
//   arrays   Writes the final bytes of the run "view" into the folder "folder". Gives {"arrays": [{"name", "file",
//            "type", "shape", "columnMajor"}], "parameters": [{"name", "type"}]}, the latter of the first launch.
//            A type is {"code": as NumPy's "f4", or "V12" for a struct, "spelling"}. Without a file, all is zero.

namespace gridlens::session {

void definePythonRequests(Viewer& viewer);

}  // namespace gridlens::session
