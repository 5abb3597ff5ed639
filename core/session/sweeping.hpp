#pragma once

#include <stop_token>

#include "core/model/source.hpp"
#include "core/model/sweep.hpp"

namespace gridlens::session {

// Each throws Error. docs/sweeps.md describes the axes.

/// What a sweep can vary, with values to start from.
struct Variable {
  std::string name;
  std::string values;  // "1..4096"
};

/// Sizes come first.
std::vector<Variable> variablesOf(const Source& given);

/// The cases of one or two axes such as "n=1..4096", before any has run.
Sweep plannedSweep(const Source& source, const std::vector<std::string>& varied);
/// Runs every case. Throws Cancelled too.
Sweep completedSweep(const Source& source, Sweep planned, const RunOptions& options, const std::stop_token& stop,
                     const CaseListener& listener);
/// The case whose values the source has, if there is one.
std::optional<std::size_t> presentCase(const Sweep& sweep, const Source& source);

}  // namespace gridlens::session
