#pragma once

// The colours and the size of the whole application. Both are remembered.

namespace gridlens::gui {

enum class Scheme { System, Light, Dark };

/// Applies what was remembered. Call it before making a window.
void restoreAppearance();

Scheme scheme();
void setScheme(Scheme scheme);

int zoomPercent();
/// 100, or more on a screen with very many pixels.
int naturalZoomPercent();
void setZoomPercent(int percent);

}  // namespace gridlens::gui
