#pragma once

#include <memory>

#include "core/model/run.hpp"
#include "core/model/source.hpp"

namespace gridlens::gui {

/// A finished run and the text that it came from. Nothing in it changes once it is made.
struct Result {
  Source source;
  std::shared_ptr<const Run> run;  // Null before the first run.
};

}  // namespace gridlens::gui
