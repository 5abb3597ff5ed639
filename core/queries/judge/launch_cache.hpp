#pragma once

#include "core/engine/cpu/code_cache.hpp"
#include "core/queries/judge/literal_plans.hpp"

namespace gridlens {

/// What the launches of one running program need not work out twice. It is for one thread.
struct LaunchCache {
  cpu::CodeCache code;
  LiteralPlans literalPlans;
};

}  // namespace gridlens
