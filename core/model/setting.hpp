#pragma once

#include <string>

#include "core/model/value.hpp"

namespace gridlens {

/// One value of a sweep's axis.
struct Setting {
  std::string name;
  Value value;
  bool isBlock = false;

  bool operator==(const Setting&) const = default;
};

}  // namespace gridlens
