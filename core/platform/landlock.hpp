#pragma once

#include "core/platform/confinement.hpp"

namespace gridlens {

/// 0 where the kernel has no Landlock.
int landlockVersion();

/// A descriptor for landlock_restrict_self, which the caller closes. Throws Error.
int makeRuleset(const Confinement& confinement);

}  // namespace gridlens
