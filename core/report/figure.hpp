#pragma once

#include "core/model/grade.hpp"
#include "core/scenes/picture.hpp"

namespace gridlens {

/// Paints a picture's cells, block borders and marks without Qt, which a grading server lacks. Its words stay text.
Figure figureOf(const scenes::Picture& picture);

}  // namespace gridlens
