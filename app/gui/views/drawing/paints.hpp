#pragma once

#include <QBrush>
#include <QPainter>
#include <array>

#include "app/gui/views/scenes.hpp"
#include "app/gui/views/theme.hpp"
#include "core/scenes/palette.hpp"

namespace gridlens::gui {

inline QRgb opaque(Rgb colour) { return colour | qRgb(0, 0, 0); }

/// What shades and marks look like under a theme.
class Paints {
 public:
  /// With `isVector`, patterns are drawn as lines and cells as rectangles, so that PDF and SVG stay sharp.
  explicit Paints(Theme theme, bool isVector = false);

  const Theme& theme() const { return m_theme; }
  bool isVector() const { return m_isVector; }

  QRgb colour(Shade shade) const { return opaque(m_palette.ofShade[shade]); }
  /// The same for a cell, which may be a pixel of an image.
  QRgb colour(Shade shade, const Picture& picture, Cell cell) const {
    return shade == shades::kOwnColour ? opaque(picture.colourAt(cell)) : colour(shade);
  }
  /// The same under a mark's pattern.
  QRgb colour(Shade shade, Mark mark) const;
  QColor textOn(Shade shade) const;
  static QColor textOnColour(QRgb colour);
  QColor ink(Mark mark) const;
  void fillPattern(QPainter& painter, const QRectF& rect, Mark mark) const;

  /// The theme's font, in pixels so that every paint device agrees on its size.
  QFont font(double relativeSize = 1, bool bold = false) const;
  int fontPixels() const { return m_fontPixels; }

 private:
  int period() const { return m_theme.scaled(8); }
  void drawPattern(QPainter& painter, const QRectF& rect, Mark mark) const;

  Theme m_theme;
  bool m_isVector;
  int m_fontPixels;
  Palette m_palette;
  mutable std::array<QBrush, kMarks> m_textures;
};

QRgb mix(const QColor& from, const QColor& to, double share);
QColor withAlpha(QColor colour, int alpha);

}  // namespace gridlens::gui
