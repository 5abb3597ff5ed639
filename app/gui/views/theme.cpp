#include "app/gui/views/theme.hpp"

#include <QFontMetricsF>
#include <QGuiApplication>
#include <QPalette>
#include <algorithm>

#include "core/scenes/palette.hpp"

namespace gridlens::gui {
namespace {

constexpr double kOrdinaryFontHeight = 15;

Theme makeTheme(const QColor& background, const QColor& text, const QFont& font) {
  Theme theme;
  theme.dark = background.lightness() < text.lightness();
  theme.font = font;
  theme.scale = std::max(1.0, QFontMetricsF(font).height() / kOrdinaryFontHeight);
  theme.background = background;
  theme.text = text;
  const scenes::Palette palette(background.rgb(), text.rgb(), theme.dark);
  theme.mutedText = palette.muted;
  theme.faint = palette.faint;
  theme.accent = palette.accent;
  theme.error = palette.error;
  theme.warning = palette.warning;
  theme.note = palette.note;
  theme.success = palette.success;
  return theme;
}

}  // namespace

Theme Theme::of(const QPalette& palette, const QFont& font) {
  return makeTheme(palette.color(QPalette::Active, QPalette::Base), palette.color(QPalette::Active, QPalette::Text),
                   font);
}

Theme Theme::current() { return of(QGuiApplication::palette(), QGuiApplication::font()); }

Theme Theme::paper() { return makeTheme(Qt::white, Qt::black, QGuiApplication::font()); }

}  // namespace gridlens::gui
