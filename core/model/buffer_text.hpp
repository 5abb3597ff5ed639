#pragma once

#include <string>
#include <vector>

#include "core/model/plan.hpp"

namespace gridlens {

/// A buffer directive, in the user's words.
struct BufferText {
  Role role = Role::None;
  std::string type = "float";
  std::string name;
  std::vector<std::string> shape;
  std::string init;  // Empty for none.
};

}  // namespace gridlens
