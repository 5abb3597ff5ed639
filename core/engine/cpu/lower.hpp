#pragma once

#include "core/engine/cpu/layout.hpp"
#include "core/engine/cpu/program.hpp"
#include "core/model/device.hpp"

namespace gridlens::cpu {

/// Lowers a launch's kernel and all that it can call. What cannot run becomes a refusal, raised if it is reached.
/// With `tracing`, every instruction announces itself and every register keeps its name.
/// With `followsValues`, the run looks for undefined values.
Program lower(const LaunchPlan& plan, const Launch& launch, const Layout& layout, const DeviceProfile& device,
              bool tracing, bool followsValues = false);

/// Gives a program the arguments and the grid of another launch of its kernel. Throws Error.
void bind(Program& program, const LaunchPlan& plan, const Launch& launch, const Layout& layout);

}  // namespace gridlens::cpu
