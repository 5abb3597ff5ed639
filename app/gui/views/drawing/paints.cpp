#include "app/gui/views/drawing/paints.hpp"

#include <QFontInfo>
#include <QImage>
#include <algorithm>
#include <cmath>

#include "core/scenes/palette.hpp"

namespace gridlens::gui {
namespace {

constexpr double kTintOfMark = 0.5;

/// Viridis, whose lightness rises evenly.
constexpr std::array<QRgb, 9> kRampColours{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                           0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};

}  // namespace

QRgb mix(const QColor& from, const QColor& to, double share) {
  const auto blend = [&](int a, int b) { return static_cast<int>(std::lround(a + (b - a) * share)); };
  return qRgb(blend(from.red(), to.red()), blend(from.green(), to.green()), blend(from.blue(), to.blue()));
}

QColor withAlpha(QColor colour, int alpha) {
  colour.setAlpha(alpha);
  return colour;
}

Paints::Paints(Theme theme, bool isVector)
    : m_theme(std::move(theme)), m_isVector(isVector), m_fontPixels(std::max(QFontInfo(m_theme.font).pixelSize(), 8)) {
  const QColor& paper = m_theme.background;
  m_colours[shades::kNothing] = paper.rgb();
  m_colours[shades::kUntouched] = m_colours[shades::kNotYet] = mix(paper, m_theme.text, 0.1);
  m_colours[shades::kOtherSide] = mix(paper, m_theme.text, 0.25);
  m_colours[shades::kStray] = mix(paper, m_theme.error, 0.22);
  m_colours[shades::kBesideRow] = mix(paper, ink(Mark::BesideRow), 0.3);
  m_colours[shades::kUndefined] = mix(paper, ink(Mark::Undefined), 0.2);
  m_colours[shades::kNotRun] = mix(paper, m_theme.text, 0.5);
  m_colours[shades::kNeverWritten] = mix(paper, QColor(0xf0b849), 0.2);
  m_colours[shades::kNoPixel] = mix(paper, QColor(0x3f8fd9), 0.3);
  m_colours[shades::kOfMark] = mix(paper, ink(Mark::SuspectCall), kTintOfMark);
  m_colours[shades::kPlain] = QColor(0xb7c7d8).rgb();
  m_colours[shades::kPlainAlternate] = QColor(0x9db1c7).rgb();
  m_colours[shades::kWorking] = QColor(kCategoryColours[0]).rgb();
  m_colours[shades::kPartlyWorking] = QColor(kCategoryColours[1]).rgb();
  for (std::size_t each = 0; each < kCategoryColours.size(); ++each)
    m_colours[shades::kFirstCategory + each] = QColor(kCategoryColours[each]).rgb();
  for (std::size_t step = 0; step < shades::kRampSteps; ++step) {
    const double at = static_cast<double>(step * (kRampColours.size() - 1)) / (shades::kRampSteps - 1);
    const std::size_t below = std::min(static_cast<std::size_t>(at), kRampColours.size() - 2);
    m_colours[shades::kFirstOfRamp + step] =
        mix(QColor(kRampColours[below]), QColor(kRampColours[below + 1]), at - static_cast<double>(below));
  }
}

QRgb Paints::colour(Shade shade, Mark mark) const {
  return shade == shades::kOfMark ? mix(m_theme.background, ink(mark), kTintOfMark) : colour(shade);
}

QColor Paints::textOn(Shade shade) const { return textOnColour(colour(shade)); }

QColor Paints::textOnColour(QRgb colour) { return qGray(colour) > 125 ? QColor(0x15181c) : QColor(Qt::white); }

QColor Paints::ink(Mark mark) const {
  if (const auto own = ownInkOf(mark, m_theme.dark)) return QColor(*own);
  switch (mark) {
    case Mark::Lit: return m_theme.accent;
    case Mark::Idle:
    case Mark::Overhang: return m_theme.mutedText;
    case Mark::RedundantWrite: return m_theme.note;
    case Mark::SuspectCall:
    case Mark::Uncovered: return m_theme.warning;
    default: return m_theme.error;
  }
}

QFont Paints::font(double relativeSize, bool bold) const {
  QFont sized = m_theme.font;
  sized.setPixelSize(std::max(1, qRound(m_fontPixels * relativeSize)));
  sized.setBold(bold);
  return sized;
}

void Paints::fillPattern(QPainter& painter, const QRectF& rect, Mark mark) const {
  if (m_isVector || painter.device()->devicePixelRatioF() != 1) {
    drawPattern(painter, rect, mark);
    return;
  }
  QBrush& texture = m_textures.at(static_cast<std::size_t>(mark));
  if (texture.style() == Qt::NoBrush) {
    QImage tile(period() * 4, period() * 4, QImage::Format_ARGB32_Premultiplied);
    tile.fill(Qt::transparent);
    QPainter tilePainter(&tile);
    drawPattern(tilePainter, QRectF(tile.rect()).adjusted(-period(), -period(), period(), period()), mark);
    tilePainter.end();
    texture = QBrush(tile);
  }
  painter.fillRect(rect, texture);
}

void Paints::drawPattern(QPainter& painter, const QRectF& rect, Mark mark) const {
  const unsigned strokes = strokesOf(mark);
  const double step = period();
  const auto each = [&](double from, double to, auto draw) {
    for (auto nth = static_cast<int>(std::ceil(from / step - 0.5)); (nth + 0.5) * step < to; ++nth)
      draw((nth + 0.5) * step);
  };
  // Threads past the edge are paler, so that the data's own shape stands out.
  if (mark == Mark::Overhang) painter.fillRect(rect, withAlpha(m_theme.background, 130));

  QList<QLineF> lines;
  if ((strokes & kAcross) != 0)
    each(rect.top(), rect.bottom(), [&](double y) { lines << QLineF(rect.left(), y, rect.right(), y); });
  if ((strokes & kDown) != 0)
    each(rect.left(), rect.right(), [&](double x) { lines << QLineF(x, rect.top(), x, rect.bottom()); });
  if ((strokes & kRising) != 0) {
    each(rect.left() + rect.top(), rect.right() + rect.bottom(), [&](double sum) {
      const double from = std::max(rect.left(), sum - rect.bottom());
      const double to = std::min(rect.right(), sum - rect.top());
      lines << QLineF(from, sum - from, to, sum - to);
    });
  }
  if ((strokes & kFalling) != 0) {
    each(rect.left() - rect.bottom(), rect.right() - rect.top(), [&](double lead) {
      const double from = std::max(rect.left(), lead + rect.top());
      const double to = std::min(rect.right(), lead + rect.bottom());
      lines << QLineF(from, from - lead, to, to - lead);
    });
  }
  // What the lines lie on is light under any theme, unless the mark brings its own shade.
  const bool isOnColour = mark != Mark::OutOfBounds && mark != Mark::Overhang && mark != Mark::Faulting &&
                          mark != Mark::BesideRow && mark != Mark::Undefined && strokes != kDots;
  const QColor colour = m_theme.dark && isOnColour ? ink(mark).darker(170) : ink(mark);
  QPen pen(withAlpha(colour, 200), (strokes == kDots ? 1.9 : 1.1) * m_theme.scale, Qt::SolidLine, Qt::FlatCap);
  if (strokes == kDots) {
    // Dashed lines take a vector file far less room than a shape for each dot.
    pen.setDashPattern({1, step / pen.widthF() - 1});
    const double start = (std::ceil(rect.left() / step - 0.35) + 0.35) * step;
    if (start < rect.right())
      each(rect.top(), rect.bottom(), [&](double y) { lines << QLineF(start, y, rect.right(), y); });
  }
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(pen);
  painter.drawLines(lines);
  painter.restore();
}

}  // namespace gridlens::gui
