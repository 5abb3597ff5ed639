#pragma once

#include <stop_token>

#include "core/model/printed_table.hpp"
#include "core/model/run.hpp"
#include "core/model/source.hpp"

namespace gridlens::session {

/// Whether printoutOf is worth asking. It costs only a search of the output.
bool mayPrintTables(const Run& run);
/// What a CUDALink snippet printed, with its MatrixForm and TableForm as tables. Evaluates the snippet again.
Printout printoutOf(const Source& source, const Run& run, const std::stop_token& stop);

}  // namespace gridlens::session
