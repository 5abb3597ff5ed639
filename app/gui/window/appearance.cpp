#include "app/gui/window/appearance.hpp"

#include <QApplication>
#include <QIcon>
#include <QPainter>
#include <QProxyStyle>
#include <QScreen>
#include <QSettings>
#include <QStyleOption>
#include <QSvgRenderer>
#include <QToolTip>
#include <algorithm>

#include "app/gui/views/theme.hpp"
#include "core/base/embedded.hpp"

namespace gridlens::gui {
namespace {

constexpr int kSmallestZoom = 70;
constexpr int kLargestZoom = 400;

/// A check box or a radio button. Fusion's outline is darker than the window, so dark colours leave none to see.
void drawIndicator(const QStyleOption& option, QPainter& painter, bool isRound) {
  const Theme theme = Theme::current();
  const bool isOn = option.state & (QStyle::State_On | QStyle::State_NoChange);
  const double side = std::min(option.rect.width(), option.rect.height());
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  if (!(option.state & QStyle::State_Enabled)) painter.setOpacity(0.5);
  // Within a square from -7 to 7.
  painter.translate(QRectF(option.rect).center());
  painter.scale(side / 14, side / 14);
  const bool hasFocus = option.state & QStyle::State_HasFocus && option.state & QStyle::State_KeyboardFocusChange;
  painter.setPen(QPen(hasFocus ? theme.text : isOn ? theme.accent : theme.mutedText, hasFocus ? 2 : 1.4));
  painter.setBrush(isOn ? theme.accent : theme.background);
  const double radius = isRound ? 6.2 : 1.5;
  painter.drawRoundedRect(QRectF(-6.2, -6.2, 12.4, 12.4), radius, radius);
  painter.setPen(QPen(theme.background, isRound ? 5 : 2, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  if (option.state & QStyle::State_NoChange)
    painter.drawLine(QPointF(-3, 0), QPointF(3, 0));
  else if (isOn && isRound)
    painter.drawPoint(QPointF());
  else if (isOn)
    painter.drawPolyline(QPolygonF({{-3.5, 0.3}, {-1, 3}, {3.5, -3}}));
  painter.restore();
}

/// Fusion, whose check boxes, sliders and scroll bars grow with the font.
class ZoomingStyle : public QProxyStyle {
 public:
  ZoomingStyle() : QProxyStyle("Fusion") {}

  int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override {
    const int size = QProxyStyle::pixelMetric(metric, option, widget);
    switch (metric) {
      case PM_IndicatorWidth:
      case PM_IndicatorHeight:
      case PM_ExclusiveIndicatorWidth:
      case PM_ExclusiveIndicatorHeight:
      case PM_CheckBoxLabelSpacing:
      case PM_SliderThickness:
      case PM_SliderLength:
      case PM_ScrollBarExtent:
      case PM_SplitterWidth:
      case PM_SmallIconSize:
      case PM_ButtonIconSize:
      case PM_ButtonMargin:
      case PM_MenuButtonIndicator:
      case PM_MenuBarItemSpacing:
      case PM_ToolBarItemSpacing:
      case PM_ToolBarSeparatorExtent:
      case PM_LayoutHorizontalSpacing:
      case PM_LayoutVerticalSpacing: return size > 0 ? size * zoom / 100 : size;
      // Zoomed in, a row of tabs needs its width for the words.
      case PM_TabBarTabHSpace: return zoom <= 100 ? 20 * zoom / 100 : std::max(14, 8 * zoom / 100);
      default: return size;
    }
  }

  int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                QStyleHintReturn* answer) const override {
    // A click on the groove goes there, and can be dragged on.
    if (hint == SH_Slider_AbsoluteSetButtons) return Qt::LeftButton;
    // Tabs that lack room shorten their words, so that none is scrolled out of sight.
    if (hint == SH_TabBar_PreferNoArrows) return 1;
    if (hint == SH_TabBar_ElideMode) return Qt::ElideRight;
    return QProxyStyle::styleHint(hint, option, widget, answer);
  }

  void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                          const QWidget* widget) const override {
    QProxyStyle::drawComplexControl(control, option, painter, widget);
    if (control != CC_ScrollBar) return;
    // Fusion's handle is paler than its groove, so that one is taken for the other.
    painter->fillRect(subControlRect(control, option, SC_ScrollBarGroove, widget), option->palette.window());
    const int inset = pixelMetric(PM_ScrollBarExtent, option, widget) / 4;
    painter->fillRect(
        subControlRect(control, option, SC_ScrollBarSlider, widget) - QMargins(inset, inset, inset, inset),
        option->palette.color(QPalette::Disabled, QPalette::Highlight));
  }

  void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                   const QWidget* widget) const override {
    QProxyStyle::drawControl(element, option, painter, widget);
    // From the back of a room, Fusion's current tab looks like the others.
    if (element == CE_TabBarTabShape && option->state & State_Selected)
      painter->fillRect(QRect(option->rect.topLeft(), QSize(option->rect.width(), 3 * zoom / 100)),
                        option->palette.link());
  }

  void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override {
    if (element == PE_IndicatorCheckBox || element == PE_IndicatorRadioButton) {
      drawIndicator(*option, *painter, element == PE_IndicatorRadioButton);
      return;
    }
    if (element != PE_PanelMenu) {
      QProxyStyle::drawPrimitive(element, option, painter, widget);
      return;
    }
    // In dark colours, Fusion's menu melts into the editor.
    painter->fillRect(option->rect, option->palette.color(QPalette::Disabled, QPalette::Text));
    painter->fillRect(option->rect - QMargins(1, 1, 1, 1), option->palette.window());
  }

  static inline int zoom = 100;
};

/// The desktop's own, from before we changed them.
struct Desktop {
  QPalette palette = QApplication::palette();
  QFont font = QApplication::font();
};

const Desktop& desktop() {
  static const Desktop kDesktop;
  return kDesktop;
}

QPalette paletteOf(bool dark) {
  const auto pick = [dark](QRgb onLight, QRgb onDark) { return QColor(dark ? onDark : onLight); };
  QPalette palette(pick(0xf3f4f6, 0x444a53), pick(0xf3f4f6, 0x2d3138));
  palette.setColor(QPalette::Base, pick(0xffffff, 0x1b1e23));
  palette.setColor(QPalette::AlternateBase, pick(0xf6f7f9, 0x22262c));
  palette.setColor(QPalette::ToolTipBase, pick(0xffffff, 0x363b42));
  for (const auto role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, pick(0x1b1f24, 0xe6e9ed));
    palette.setColor(QPalette::Disabled, role, pick(0x9aa1a9, 0x747c86));
  }
  palette.setColor(QPalette::PlaceholderText, pick(0x7d858f, 0x8a929c));
  palette.setColor(QPalette::Highlight, pick(0x2470d8, 0x3577cf));
  palette.setColor(QPalette::Disabled, QPalette::Highlight, pick(0xb4bac2, 0x555c66));
  palette.setColor(QPalette::HighlightedText, Qt::white);
  palette.setColor(QPalette::Link, Theme::of(palette, {}).accent);
  return palette;
}

void applyScheme(Scheme chosen) {
  const bool dark = chosen == Scheme::System ? Theme::of(desktop().palette, {}).dark : chosen == Scheme::Dark;
  QApplication::setPalette(paletteOf(dark));
  QToolTip::setPalette(QApplication::palette());
}

void applyZoom(int percent) {
  ZoomingStyle::zoom = std::clamp(percent, kSmallestZoom, kLargestZoom);
  QFont font = desktop().font;
  font.setPointSizeF(QFontInfo(font).pointSizeF() * ZoomingStyle::zoom / 100);
  QApplication::setFont(font);
  QToolTip::setFont(font);
  // Widgets keep the style's sizes until they are told that it changed.
  QEvent changed(QEvent::StyleChange);
  for (QWidget* widget : QApplication::allWidgets()) QApplication::sendEvent(widget, &changed);
}

QIcon applicationIcon() {
  const auto files = embeddedFiles();
  const auto svg = std::ranges::find(files, "resources/icons/gridlens.svg", &EmbeddedFile::path)->text;
  QSvgRenderer renderer(QByteArrayView(svg).toByteArray());
  QIcon icon;
  for (const int size : {16, 32, 64, 128}) {
    QPixmap pixmap(size, size);
    pixmap.fill(Qt::transparent);
    {
      QPainter painter(&pixmap);
      renderer.render(&painter);
    }
    icon.addPixmap(pixmap);
  }
  return icon;
}

}  // namespace

void restoreAppearance() {
  desktop();
  if (!dynamic_cast<ZoomingStyle*>(QApplication::style())) QApplication::setStyle(new ZoomingStyle);
  QApplication::setWindowIcon(applicationIcon());
  applyScheme(scheme());
  applyZoom(QSettings().value("zoom", naturalZoomPercent()).toInt());
}

Scheme scheme() {
  const QString name = QSettings().value("scheme").toString();
  return name == "dark" ? Scheme::Dark : name == "light" ? Scheme::Light : Scheme::System;
}

void setScheme(Scheme scheme) {
  QSettings().setValue("scheme", scheme == Scheme::Dark ? "dark" : scheme == Scheme::Light ? "light" : "system");
  applyScheme(scheme);
}

int zoomPercent() { return ZoomingStyle::zoom; }

int naturalZoomPercent() {
  // Where the desktop does not scale for it, a 4K screen would get tiny letters.
  constexpr double kMostLinesOfText = 75;
  const double lines = QApplication::primaryScreen()->size().height() / QFontMetricsF(desktop().font).height();
  return std::max(100, qRound(lines / kMostLinesOfText * 2) * 50);
}

void setZoomPercent(int percent) {
  applyZoom(percent);
  if (zoomPercent() == naturalZoomPercent())
    QSettings().remove("zoom");
  else
    QSettings().setValue("zoom", zoomPercent());
}

}  // namespace gridlens::gui
