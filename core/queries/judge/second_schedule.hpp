#pragma once

#include <stop_token>

#include "core/engine/cpu/backend.hpp"

namespace gridlens {

/// Runs the plan again with its blocks backwards and its warps shuffled, and adds the findings that only this shows.
/// It is for kernels with locks, tickets or flags, where the order of threads decides what each of them does.
void trySecondSchedule(Run& run, const std::stop_token& stop, const Progress& progress, cpu::CodeCache& code);

}  // namespace gridlens
