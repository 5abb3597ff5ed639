#pragma once

#include "core/languages/cudalink/device.hpp"
#include "core/model/run.hpp"

namespace gridlens::cudalink {

/// Gives the findings hints in CUDALink's terms, and makes the untouched elements of an "Output" list a note.
void explainPuzzles(Run& run, const Requests& requests);

}  // namespace gridlens::cudalink
