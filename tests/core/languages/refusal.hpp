#pragma once

#include "core/languages/make_plan.hpp"

namespace gridlens {

/// The first line of the error that the source earns.
inline std::string refusalOf(const Source& source) {
  try {
    makePlan(source);
  } catch (const Error& error) {
    return toString(error.diagnostics().front());
  }
  return "no error";
}

}  // namespace gridlens
