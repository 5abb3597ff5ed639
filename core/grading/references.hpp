#pragma once

#include "core/grading/assignment.hpp"

namespace gridlens::grading {

/// What the expectations that read `final` rest on, by the buffers that each launch is given.
struct References {
  NameSet kernels;  // They lead to a buffer in `final`, and are given none that is judged.
  NameSet judged;   // They are given one that is. A kernel with several launches may be in both.
  /// Filled before a judged launch gets them, and read for the reference afterwards. An answer that zeroed one would
  /// have zeros expected of it.
  NameSet inputs;
};

References referencesOf(const Directives& directives);

}  // namespace gridlens::grading
