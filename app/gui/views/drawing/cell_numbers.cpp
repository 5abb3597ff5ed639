#include "app/gui/views/drawing/cell_numbers.hpp"

#include <QFontMetricsF>
#include <QGlyphRun>
#include <QRawFont>
#include <map>

#include "app/gui/views/wording.hpp"

namespace gridlens::gui {
namespace {

constexpr double kMaxNumberedCells = 8000;

struct NumberedCell {
  QRectF rect;
  CellText text;
  QRgb colour;
  bool isMarked;
};

/// Writes thousands of short texts. On screen they go as a few runs of glyphs, since shaping each one would take
/// most of a frame.
class Typesetter {
 public:
  Typesetter(QPainter& painter, const Paints& paints, double pixels)
      : m_painter(painter),
        m_asText(paints.isVector()),
        m_font(paints.font(std::floor(pixels) / paints.fontPixels())),
        m_metrics(m_font),
        m_raw(QRawFont::fromFont(m_font)) {
    painter.setFont(m_font);
  }

  /// A `plate` that is valid goes behind the text.
  void add(const QString& text, QPointF centre, const QColor& colour, const QColor& plate) {
    double width = 0;
    for (const QChar character : text) width += glyphOf(character).advance;
    const double height = m_metrics.capHeight();
    QPointF base(std::round(centre.x() - width / 2), std::round(centre.y() + height / 2));
    if (plate.isValid()) m_painter.fillRect(QRectF(base.x() - 2, base.y() - height - 2, width + 4, height + 5), plate);
    if (m_asText) {
      m_painter.setPen(colour);
      m_painter.drawText(base, text);
      return;
    }
    Run& run = m_runs[colour.rgba()];
    for (const QChar character : text) {
      const Glyph& glyph = glyphOf(character);
      run.glyphs << glyph.index;
      run.places << base;
      base.rx() += glyph.advance;
    }
  }

  void finish() {
    for (const auto& [colour, run] : m_runs) {
      QGlyphRun glyphs;
      glyphs.setRawFont(m_raw);
      glyphs.setGlyphIndexes(run.glyphs);
      glyphs.setPositions(run.places);
      m_painter.setPen(QColor::fromRgba(colour));
      m_painter.drawGlyphRun({}, glyphs);
    }
  }

 private:
  struct Glyph {
    quint32 index = 0;
    double advance = 0;
  };
  struct Run {
    QList<quint32> glyphs;
    QList<QPointF> places;
  };

  const Glyph& glyphOf(QChar character) {
    const auto [found, isNew] = m_glyphs.try_emplace(character);
    if (isNew)
      found->second = {m_raw.glyphIndexesForString(character).value(0), m_metrics.horizontalAdvance(character)};
    return found->second;
  }

  QPainter& m_painter;
  bool m_asText;
  QFont m_font;
  QFontMetricsF m_metrics;
  QRawFont m_raw;
  std::map<QChar, Glyph> m_glyphs;
  std::map<QRgb, Run> m_runs;
};

}  // namespace

bool paintCellNumbers(QPainter& painter, const Picture& picture, const Viewport& viewport, const Paints& paints,
                      std::uint32_t turns) {
  const CellRect shown = viewport.visible().intersected(picture.layout.bounds());
  const double scale = paints.theme().scale;
  const double smallest = kSmallestText * std::max(1.0, 0.8 * scale);
  const double height = viewport.cell.height();
  if (shown.area() > kMaxNumberedCells || height < smallest * 1.5) return false;
  const auto sizeToFit = [&](qsizetype characters) {
    return (viewport.cell.width() * 0.88 - 1) / (0.63 * static_cast<double>(characters));
  };

  std::vector<NumberedCell> cells;
  qsizetype longest = 0;
  qsizetype longestCorner = 0;
  for (std::int64_t y = shown.y; y < shown.bottom(); ++y) {
    for (std::int64_t x = shown.x; x < shown.right(); ++x) {
      CellText text = picture.textAt({x, y});
      longest = std::max<qsizetype>(longest, std::ssize(text.main));
      longestCorner = std::max<qsizetype>(longestCorner, std::ssize(text.corner));
      if (longest > 0 && sizeToFit(longest) < smallest) return false;
      if (!picture.isRevealed({x, y}, turns)) continue;
      cells.push_back({viewport.pixelsOf(CellRect::of({x, y})), std::move(text),
                       paints.colour(picture.shadeAt({x, y}), picture, {x, y}), picture.markAt({x, y}) != Mark::None});
    }
  }

  const double fontPixels = paints.fontPixels();
  const std::string prefix =
      sizeToFit(longest + std::ssize(picture.cellPrefix) + 1) >= 0.8 * fontPixels ? picture.cellPrefix : "";
  const double size = std::min({sizeToFit(std::max<qsizetype>(longest + std::ssize(prefix), 1)), 0.6 * height,
                                0.25 * height + 5 * scale, 2 * fontPixels});
  const double cornerSize = longestCorner == 0 ? 0 : std::min({sizeToFit(longestCorner), 0.24 * height, fontPixels});
  const bool withCorners = cornerSize >= smallest;

  const auto write = [&](double pixels, std::string CellText::* part, const std::string& before, double down,
                         int alpha) {
    Typesetter typesetter(painter, paints, pixels);
    for (const NumberedCell& cell : cells) {
      if ((cell.text.*part).empty()) continue;
      typesetter.add(
          qs(before + cell.text.*part), {cell.rect.center().x(), cell.rect.top() + cell.rect.height() * down},
          withAlpha(Paints::textOnColour(cell.colour), alpha), cell.isMarked ? QColor(cell.colour) : QColor());
    }
    typesetter.finish();
  };
  write(size, &CellText::main, prefix, withCorners ? 0.63 : 0.5, 255);
  if (withCorners) write(cornerSize, &CellText::corner, {}, 0.23, 190);
  return longest > 0;
}

}  // namespace gridlens::gui
