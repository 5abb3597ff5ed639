#include "app/gui/views/hardware/shapes_chart.hpp"

#include <QKeyEvent>
#include <algorithm>
#include <cmath>
#include <set>

#include "app/gui/views/wording.hpp"
#include "core/model/hardware_wording.hpp"

namespace gridlens::gui {
namespace {

std::vector<std::uint64_t> sizesAlong(const ShapeRanking& ranking, int axis) {
  std::set<std::uint64_t> sizes;
  for (const BlockShape& shape : ranking.shapes) sizes.insert(shape.block[axis]);
  return {sizes.begin(), sizes.end()};
}

double placeOf(const std::vector<std::uint64_t>& sizes, std::uint64_t size) {
  return static_cast<double>(std::ranges::find(sizes, size) - sizes.begin());
}

QString briefCount(std::uint64_t count) {
  if (count < 10'000) return QString::number(count);
  auto number = static_cast<double>(count) / 1000;
  std::string_view prefixes = "kMGTPE";
  while (number >= 999.5) {
    number /= 1000;
    prefixes.remove_prefix(1);
  }
  return QString::number(number, 'g', 3) + prefixes.front();
}

Shade rampAt(double share) {
  return static_cast<Shade>(shades::kFirstOfRamp + std::lround(share * (shades::kRampSteps - 1)));
}

}  // namespace

struct ShapesChart::Frame {
  Frame(const QRectF& body, const ShapesChart& chart, const Paints& paints)
      : chart(chart),
        line(lineHeight(paints)),
        key(body.left(), body.bottom() - line, body.width(), line),
        cells(body.adjusted(3.6 * line, 1.1 * line, 0, -1.4 * line)),
        size(cells.width() / static_cast<double>(chart.m_widths.size()),
             std::min(cells.height() / static_cast<double>(chart.m_heights.size()), 4 * line)) {}

  QRectF cell(const Dim3& block) const {
    return {cells.topLeft() + QPointF(placeOf(chart.m_widths, block.x) * size.width(),
                                      placeOf(chart.m_heights, block.y) * size.height()),
            size};
  }

  const ShapesChart& chart;
  double line;
  QRectF key;
  QRectF cells;
  QSizeF size;
};

ShapesChart::ShapesChart() : Chart(tr("Block shapes")) { setFocusPolicy(Qt::StrongFocus); }

void ShapesChart::setRanking(ShapeRanking ranking, ShapeCriterion criterion) {
  m_ranking = std::move(ranking);
  m_criterion = criterion;
  m_widths = sizesAlong(m_ranking, 0);
  m_heights = sizesAlong(m_ranking, 1);
  m_cursor = m_ranking.present;

  const std::vector<std::size_t> order = m_ranking.order(criterion);
  const auto present = std::ranges::find(m_ranking.shapes, m_ranking.present, &BlockShape::block);
  const std::size_t rank = m_ranking.rank(present - m_ranking.shapes.begin(), criterion);
  const QString place = rank == 0 ? QString() : tr(", rank %1 of %2").arg(rank).arg(order.size());
  QStringList heading{tr("Now %1%2: %3").arg(qs(sizeText(present->block)), place, qs(shapeText(*present)))};
  if (!order.empty() && rank != 1) {
    const BlockShape& best = m_ranking.shapes[order.front()];
    heading << tr("Best %1: %2").arg(qs(sizeText(best.block)), qs(shapeText(best)));
  }
  if (m_ranking.isSampled)
    heading << tr("Only the first blocks of each shape ran; their traffic is scaled to the grid.");
  setHeading(heading);
}

QRectF ShapesChart::cellRect(const Dim3& block) const { return Frame(body(), *this, screenPaints()).cell(block); }

const BlockShape* ShapesChart::shapeAt(QPointF point) const {
  if (body().isEmpty()) return nullptr;
  const Frame frame(body(), *this, screenPaints());
  for (const BlockShape& shape : m_ranking.shapes)
    if (frame.cell(shape.block).contains(point)) return &shape;
  return nullptr;
}

QString ShapesChart::tipAt(QPointF point) const {
  const BlockShape* shape = shapeAt(point);
  return shape ? qs(sizeText(shape->block) + ": " + shapeText(*shape)) : QString();
}

void ShapesChart::mousePressEvent(QMouseEvent* event) {
  const BlockShape* shape = shapeAt(event->position());
  if (shape && picked && event->button() == Qt::LeftButton) picked(m_cursor = shape->block);
}

void ShapesChart::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  const bool isArrow = key >= Qt::Key_Left && key <= Qt::Key_Down;
  if (body().isEmpty() || (!isArrow && key != Qt::Key_Return && key != Qt::Key_Enter)) {
    Chart::keyPressEvent(event);
    return;
  }
  if (!isArrow) {
    if (picked) picked(m_cursor);
    return;
  }
  // Shapes are sorted by row, so the last before the cursor and the first after it are its neighbours.
  const int axis = key == Qt::Key_Left || key == Qt::Key_Right ? 0 : 1;
  const bool rises = key == Qt::Key_Right || key == Qt::Key_Down;
  Dim3 next = m_cursor;
  for (const BlockShape& shape : m_ranking.shapes) {
    if (shape.block[1 - axis] != m_cursor[1 - axis]) continue;
    if (rises ? shape.block[axis] > m_cursor[axis] && next == m_cursor : shape.block[axis] < m_cursor[axis])
      next = shape.block;
  }
  m_cursor = next;
  update();
}

QString ShapesChart::valueText(const BlockShape& shape) const {
  switch (m_criterion) {
    case ShapeCriterion::Score: return QString::number(shape.score, 'f', 2);
    case ShapeCriterion::Idle: return qs(percentText(shape.idleShare));
    case ShapeCriterion::Occupancy: return qs(percentText(shape.occupancy));
    case ShapeCriterion::Traffic: return briefCount(shape.traffic());
    case ShapeCriterion::Measured: break;
  }
  return qs(secondsText(*shape.measuredSeconds));
}

void ShapesChart::draw(QPainter& painter, const QRectF& body, const Paints& paints) const {
  const Frame frame(body, *this, paints);
  const std::vector<std::size_t> order = m_ranking.order(m_criterion);
  const auto meritAt = [&](std::size_t shape) { return *meritOf(m_ranking.shapes[shape], m_criterion); };
  for (std::size_t each = 0; each < m_ranking.shapes.size(); ++each) {
    const BlockShape& shape = m_ranking.shapes[each];
    const QRectF cell = frame.cell(shape.block).adjusted(0.5, 0.5, -0.5, -0.5);
    if (!meritOf(shape, m_criterion)) {
      painter.fillRect(cell, QColor(paints.colour(shape.works() ? shades::kUntouched : shades::kStray)));
      if (!shape.works()) paints.fillPattern(painter, cell, Mark::Faulting);
      continue;
    }
    const double range = meritAt(order.front()) - meritAt(order.back());
    const Shade shade = rampAt(range == 0 ? 1 : (meritAt(each) - meritAt(order.back())) / range);
    painter.fillRect(cell, QColor(paints.colour(shade)));
    painter.setPen(paints.textOn(shade));
    drawIfItFits(painter, cell, valueText(shape) + (shape.differing.empty() ? "" : "*"), paints,
                 meritAt(each) == meritAt(order.front()));
  }
  drawAxes(painter, frame, paints);
  drawKey(painter, frame, paints);
  // Over a line in the paper's colour, so that it shows on every shade.
  for (const auto& [colour, width] : {std::pair{paints.theme().background, 5}, {paints.theme().text, 2}}) {
    painter.setPen(QPen(colour, paints.theme().scaled(width), Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    painter.drawRect(frame.cell(m_ranking.present));
  }
  if (!hasFocus() || m_cursor == m_ranking.present) return;
  painter.setPen(QPen(paints.theme().accent, paints.theme().scaled(3)));
  painter.drawRect(frame.cell(m_cursor));
}

void ShapesChart::drawAxes(QPainter& painter, const Frame& frame, const Paints& paints) const {
  painter.setPen(paints.theme().mutedText);
  const double gutter = frame.cells.left() - frame.key.left() - 5;
  const double top = frame.cells.top() - 1.1 * frame.line;
  painter.drawText(QRectF(frame.key.left(), top, gutter, frame.line), Qt::AlignRight,
                   m_heights.size() > 1 ? "y \\ x" : "x");
  for (const std::uint64_t width : m_widths)
    drawIfItFits(painter, {frame.cell({width}).left(), top, frame.size.width(), frame.line}, QString::number(width),
                 paints);
  if (m_heights.size() == 1) return;
  for (const std::uint64_t height : m_heights)
    painter.drawText(QRectF(frame.key.left(), frame.cell({1, height}).top(), gutter, frame.size.height()),
                     Qt::AlignRight | Qt::AlignVCenter, QString::number(height));
}

void ShapesChart::drawKey(QPainter& painter, const Frame& frame, const Paints& paints) const {
  QRectF rest = frame.key;
  rest.moveTop(frame.cell({1, m_heights.back()}).bottom() + 0.4 * frame.line);
  const auto take = [&](double width) {
    const QRectF part(rest.topLeft(), QSizeF(width, rest.height()));
    rest.setLeft(part.right());
    return part;
  };
  const auto write = [&](const QString& text) {
    painter.setPen(paints.theme().mutedText);
    painter.drawText(take(QFontMetricsF(painter.font()).horizontalAdvance(text)), Qt::TextDontClip, text);
  };
  write(tr("worse "));
  for (int step = 0; step <= 8; ++step)
    painter.fillRect(take(0.6 * frame.line), QColor(paints.colour(rampAt(step / 8.0))));
  write(tr(" better    "));
  if (!std::ranges::all_of(m_ranking.shapes, &BlockShape::works)) {
    const QRectF swatch = take(frame.line);
    painter.fillRect(swatch, QColor(paints.colour(shades::kStray)));
    paints.fillPattern(painter, swatch, Mark::Faulting);
    write(tr(" goes wrong    "));
  }
  if (std::ranges::any_of(m_ranking.shapes, [](const BlockShape& shape) { return !shape.differing.empty(); }))
    write(tr("* gives another result    "));
  write(m_criterion == ShapeCriterion::Measured ? tr("Measured on this GPU.") : tr("Counts, not times."));
}

}  // namespace gridlens::gui
