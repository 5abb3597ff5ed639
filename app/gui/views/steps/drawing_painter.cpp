#include "app/gui/views/steps/drawing_painter.hpp"

#include <QFontMetricsF>
#include <cmath>

#include "app/gui/views/wording.hpp"

namespace gridlens::gui {
namespace {

constexpr double kSmallestWithHead = 0.45;

class DrawingPainter {
 public:
  DrawingPainter(QPainter& painter, const Paints& paints, const QRectF& visible)
      : m_painter(painter), m_paints(paints), m_theme(paints.theme()), m_em(emOf(paints)), m_visible(visible) {}

  void paint(const Drawing::Box& box) {
    QRectF rect = pixelsOf(box.rect);
    if (box.shade == shades::kNothing || !rect.intersects(m_visible)) return;
    rect.adjust(0, 0, rect.width() > 4 ? -1 : 0, rect.height() > 4 ? -1 : 0);
    m_painter.fillRect(rect, QColor(m_paints.colour(box.shade)));
    if (box.mark != Mark::None) m_paints.fillPattern(m_painter, rect, box.mark);
    if (box.isSelected) m_selected << rect;
    if (box.text.empty()) return;
    m_painter.setPen(box.tone == Drawing::Tone::Muted ? m_theme.mutedText : m_paints.textOn(box.shade));
    // Bold digits are wider, so only a cell with room to spare gets them.
    const bool isBold =
        box.tone == Drawing::Tone::Strong && 1.1 * box.textSize * widthOfDigits(box.text.size()) < box.rect.width;
    write(rect, box.text, box.textSize, isBold, Qt::AlignHCenter);
  }

  void paint(const Drawing::Label& label) {
    const QRectF rect = pixelsOf(label.rect);
    if (!rect.intersects(m_visible)) return;
    using Side = Drawing::Label::Side;
    m_painter.setPen(label.tone == Drawing::Tone::Muted ? m_theme.mutedText : m_theme.text);
    write(rect, label.text, label.size, label.tone == Drawing::Tone::Strong,
          label.side == Side::Left    ? Qt::AlignLeft
          : label.side == Side::Right ? Qt::AlignRight
                                      : Qt::AlignHCenter);
  }

  void paint(const Drawing::Arrow& arrow, double size) {
    const QLineF line(arrow.from.x * m_em, arrow.from.y * m_em, arrow.to.x * m_em, arrow.to.y * m_em - 1);
    if (line.y2() < m_visible.top() || line.y1() > m_visible.bottom()) return;
    const bool isStrong = arrow.tone == Drawing::Tone::Strong;
    if (isStrong) size = std::max(size, 0.7);
    const QColor colour =
        isStrong ? m_theme.accent : withAlpha(m_theme.text, arrow.tone == Drawing::Tone::Muted ? 50 : 200);
    const double width = m_em * size * (isStrong ? 0.17 : 0.08);
    // Qt draws a solid hairline many times faster than a blended line, and thin ones come in thousands.
    const bool isHairline = size < kSmallestWithHead && !m_paints.isVector();
    m_painter.setRenderHint(QPainter::Antialiasing, !isHairline);
    m_painter.setPen(isHairline ? QPen(QColor(mix(m_theme.background, m_theme.text, 0.6 * colour.alphaF())), 0)
                                : QPen(colour, width));
    if (size < kSmallestWithHead) {
      m_painter.drawLine(line);
      return;
    }
    const QPointF along = (line.p2() - line.p1()) / line.length() * m_em * size * 0.45;
    const QPointF aside(along.y() * 0.45, -along.x() * 0.45);
    m_painter.drawLine(line.p1(), line.p2() - along);
    m_painter.setPen(Qt::NoPen);
    m_painter.setBrush(colour);
    m_painter.drawPolygon(QPolygonF{line.p2(), line.p2() - along + aside, line.p2() - along - aside});
  }

  void outlineSelected() {
    m_painter.setPen(QPen(m_theme.accent, m_em * 0.2));
    m_painter.setBrush(Qt::NoBrush);
    for (const QRectF& rect : std::as_const(m_selected)) m_painter.drawRect(rect);
  }

 private:
  /// On whole pixels, so that the gaps between cells are even.
  QRectF pixelsOf(const Drawing::Rect& rect) const {
    const QPointF corner(std::round(rect.x * m_em), std::round(rect.y * m_em));
    const QPointF opposite(std::round((rect.x + rect.width) * m_em), std::round((rect.y + rect.height) * m_em));
    return {corner, QSizeF(std::max(opposite.x() - corner.x(), 1.0), std::max(opposite.y() - corner.y(), 1.0))};
  }

  void write(const QRectF& rect, const std::string& text, double size, bool isBold, Qt::AlignmentFlag side) {
    if (std::exchange(m_style, {size, isBold}) != m_style) {
      m_painter.setFont(m_paints.font(size, isBold));
      m_metrics = QFontMetricsF(m_painter.font());
    }
    QString words = qs(text);
    double width = m_metrics.horizontalAdvance(words);
    if (width > rect.width() + 2) {
      words = m_metrics.elidedText(words, Qt::ElideRight, rect.width());
      width = m_metrics.horizontalAdvance(words);
    }
    const double spare = rect.width() - width;
    m_painter.drawText(QPointF(rect.left() + (side == Qt::AlignLeft    ? 0
                                              : side == Qt::AlignRight ? spare
                                                                       : spare / 2),
                               rect.center().y() + (m_metrics.ascent() - m_metrics.descent()) / 2),
                       words);
  }

  QPainter& m_painter;
  const Paints& m_paints;
  const Theme& m_theme;
  double m_em;
  QRectF m_visible;
  QList<QRectF> m_selected;
  std::pair<double, bool> m_style;
  QFontMetricsF m_metrics{QFont()};
};

}  // namespace

void paintDrawing(QPainter& painter, const Drawing& drawing, const Paints& paints, const QRectF& visible) {
  painter.save();
  DrawingPainter parts(painter, paints, visible);
  // Below the cells, so that an arrow that crosses a row hides no number.
  for (const Drawing::Arrow& arrow : drawing.arrows) parts.paint(arrow, drawing.arrowSize);
  painter.setRenderHint(QPainter::Antialiasing, false);
  for (const Drawing::Box& box : drawing.boxes) parts.paint(box);
  for (const Drawing::Label& label : drawing.labels) parts.paint(label);
  parts.outlineSelected();
  painter.restore();
}

}  // namespace gridlens::gui
