#pragma once

#include "app/gui/views/steps/slides.hpp"

class QWidget;

namespace gridlens::gui {

/// Writes the animation in the background, under a dialog that can cancel it. Throws Error.
void exportAnimation(const Slides& slides, const QString& path, QWidget* window);

}  // namespace gridlens::gui
