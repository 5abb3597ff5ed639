#pragma once

#include "app/gui/views/drawing/paints.hpp"
#include "core/scenes/steps/drawing.hpp"

namespace gridlens::gui {

/// Pixels to an em.
inline double emOf(const Paints& paints) { return paints.fontPixels(); }

/// With the drawing's corner at the painter's origin. What lies outside `visible` may be left out.
void paintDrawing(QPainter& painter, const Drawing& drawing, const Paints& paints, const QRectF& visible);

}  // namespace gridlens::gui
