#pragma once

#include "core/scenes/target.hpp"

namespace gridlens::gui {

// The window paints scenes, so it uses their names as its own.
using namespace scenes;

}  // namespace gridlens::gui
