#include "app/gui/views/hardware/warp_chart.hpp"

#include <QMouseEvent>
#include <algorithm>

#include "app/gui/views/wording.hpp"
#include "core/model/hardware_wording.hpp"

namespace gridlens::gui {

/// 32 columns, with the rows' names to their left.
struct WarpChart::Frame {
  Frame(const QRectF& body, const Paints& paints)
      : line(lineHeight(paints)),
        names(body.left(), body.top(), QFontMetricsF(paints.font()).horizontalAdvance("wavefronts "), body.height()),
        columns(body.adjusted(names.width(), 0, 0, 0)),
        column(columns.width() / kWarpSize),
        row(std::clamp(column, 1.2 * line, 2 * line)) {}

  QRectF lane(unsigned number) const { return {columns.left() + number * column, columns.top(), column, row}; }
  void name(QPainter& painter, const QRectF& beside, const QString& text, const Paints& paints) const {
    painter.setPen(paints.theme().mutedText);
    painter.drawText(QRectF(names.left(), beside.top(), names.width(), std::max(beside.height(), line)),
                     Qt::AlignLeft | Qt::AlignVCenter, text);
  }

  double line;
  QRectF names;
  QRectF columns;
  double column;
  double row;
};

WarpChart::WarpChart() : Chart(tr("One warp's request")) {}

void WarpChart::setRequest(std::shared_ptr<const LaunchPlan> plan, std::size_t launch, const Request& request) {
  m_plan = std::move(plan);
  m_request = request;
  m_sectors.clear();
  if (request.site.isShared) {
    m_groups = wavefrontsOf(request);
  } else {
    for (const unsigned lane : EachLane{request.lanes})
      m_sectors.push_back(request.places[lane].roundedDown(kSectorBytes));
    std::ranges::sort(m_sectors);
    m_sectors.erase(std::ranges::unique(m_sectors).begin(), m_sectors.end());
    for (const unsigned lane : EachLane{request.lanes})
      m_groups[lane] = std::ranges::find(m_sectors, request.places[lane].roundedDown(kSectorBytes)) - m_sectors.begin();
  }
  setHeading({tr("Line %1, %2, in %3: %4")
                  .arg(QString::number(request.site.line), qs(siteText(*m_plan, request.site)),
                       qs(warpText(m_plan->launches[launch], request.warp)), qs(costText(request)))});
}

void WarpChart::setLitLane(std::optional<unsigned> lane) {
  if (std::exchange(m_lit, lane) != lane) update();
}

QRectF WarpChart::laneRect(unsigned lane) const { return Frame(body(), screenPaints()).lane(lane); }

std::optional<unsigned> WarpChart::laneAt(QPointF point) const {
  if (body().isEmpty()) return std::nullopt;
  const Frame frame(body(), screenPaints());
  for (const unsigned lane : EachLane{m_request.lanes})
    if (frame.lane(lane).contains(point)) return lane;
  return std::nullopt;
}

void WarpChart::mousePressEvent(QMouseEvent* event) {
  if (const auto lane = laneAt(event->position()); lane && picked) picked(*lane);
}

QString WarpChart::tipAt(QPointF point) const {
  const auto lane = laneAt(point);
  if (!lane) return {};
  const Request::Place place = m_request.places[*lane];
  const QString text = tr("Lane %1: %2").arg(QString::number(*lane), qs(elementText(*m_plan, place)));
  return m_request.site.isShared ? text + tr(", bank %1, wavefront %2").arg(place.bank()).arg(m_groups[*lane])
                                 : text + tr(", sector %1").arg(m_sectors[m_groups[*lane]].offset / kSectorBytes);
}

Shade WarpChart::shadeOf(unsigned lane) const {
  if ((m_request.lanes & laneBit(lane)) == 0) return shades::kUntouched;
  return static_cast<Shade>(shades::kFirstCategory + m_groups[lane] % shades::kCategories);
}

void WarpChart::draw(QPainter& painter, const QRectF& body, const Paints& paints) const {
  const Frame frame(body, paints);
  if (m_request.site.isShared)
    drawBanks(painter, frame, paints);
  else
    drawSectors(painter, frame, paints);
  drawLanes(painter, frame, paints);
}

void WarpChart::drawLanes(QPainter& painter, const Frame& frame, const Paints& paints) const {
  frame.name(painter, frame.lane(0), tr("lanes"), paints);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const QRectF cell = frame.lane(lane).adjusted(0.5, 0, -0.5, 0);
    painter.fillRect(cell, QColor(paints.colour(shadeOf(lane))));
    painter.setPen(shadeOf(lane) == shades::kUntouched ? paints.theme().mutedText : paints.textOn(shadeOf(lane)));
    // As wide as two digits, so that all the numbers have one size.
    drawIfItFits(painter, cell, QString::number(lane).rightJustified(2, QChar(0x2007)), paints);
  }
  if (!m_lit) return;
  painter.setPen(QPen(paints.theme().accent, paints.theme().scaled(2)));
  painter.drawRect(frame.lane(*m_lit));
}

void WarpChart::drawWire(QPainter& painter, const Frame& frame, unsigned lane, QPointF end,
                         const Paints& paints) const {
  const QColor colour =
      lane == m_lit ? paints.theme().accent : QColor(mix(paints.colour(shadeOf(lane)), paints.theme().text, 0.25));
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(colour, paints.theme().scale * (lane == m_lit ? 2.5 : 1.2)));
  painter.drawLine(QPointF(frame.lane(lane).center().x(), frame.lane(lane).bottom()), end);
  painter.restore();
}

void WarpChart::drawSectors(QPainter& painter, const Frame& frame, const Paints& paints) const {
  // Sectors that are neighbours in memory touch, and the others stand apart.
  constexpr double kGap = 0.25;
  std::vector<double> starts;
  for (std::size_t each = 0; each < m_sectors.size(); ++each) {
    const bool follows = each > 0 && m_sectors[each] == Request::Place{m_sectors[each - 1].array,
                                                                       m_sectors[each - 1].offset + kSectorBytes};
    starts.push_back(each == 0 ? 0 : starts.back() + 1 + (follows ? 0 : kGap));
  }
  const double width = frame.columns.width() / std::max(starts.back() + 1, 4.0);
  const double height = 1.5 * frame.row;
  const double top =
      std::min(frame.columns.bottom() - height - 2.4 * frame.line, frame.columns.top() + 10 * frame.line);
  const auto boxOf = [&](std::size_t sector) {
    return QRectF(frame.columns.left() + starts[sector] * width, top, width, height);
  };

  for (std::size_t each = 0; each < m_sectors.size(); ++each)
    painter.fillRect(boxOf(each), QColor(paints.colour(shades::kUntouched)));
  for (const unsigned lane : EachLane{m_request.lanes}) {
    const double byte = width / kSectorBytes;
    const auto within = static_cast<double>(m_request.places[lane].offset - m_sectors[m_groups[lane]].offset);
    const QRectF used(boxOf(m_groups[lane]).left() + within * byte, top, m_request.site.bytes * byte, height);
    painter.fillRect(used.adjusted(0, 0, used.width() > 6 ? -1 : 0, 0), QColor(paints.colour(shadeOf(lane))));
    drawWire(painter, frame, lane, {used.center().x(), top}, paints);
  }
  frame.name(painter, boxOf(0), tr("sectors"), paints);
  double labelled = frame.columns.left();
  for (std::size_t each = 0; each < m_sectors.size(); ++each) {
    painter.setPen(paints.theme().text);
    painter.drawRect(boxOf(each));
    const QString label = qs(elementText(*m_plan, m_sectors[each]));
    const QRectF place(boxOf(each).bottomLeft(),
                       QSizeF(QFontMetricsF(painter.font()).horizontalAdvance(label + "  "), 1.2 * frame.line));
    if (place.left() + 0.5 < labelled || place.right() > frame.columns.right() + frame.line) continue;
    painter.drawLine(place.topLeft(), place.bottomLeft());
    painter.drawText(place.adjusted(2, 0, 2, 0), Qt::AlignLeft | Qt::AlignVCenter, label);
    labelled = place.right();
  }
  painter.setPen(paints.theme().mutedText);
  painter.drawText(QRectF(frame.columns.left(), top + height + 1.3 * frame.line, frame.columns.width(), frame.line),
                   Qt::TextSingleLine, tr("Each sector moves 32 bytes. Grey bytes move and are not used."));
}

void WarpChart::drawBanks(QPainter& painter, const Frame& frame, const Paints& paints) const {
  const auto wavefronts = static_cast<unsigned>(costOf(m_request).units);
  const double room = frame.columns.height() - frame.row - frame.line;
  const double wires = std::clamp(room - wavefronts * frame.row, room / 4, std::max(room / 4, 6 * frame.line));
  const QRectF banks(frame.columns.left(), frame.lane(0).bottom() + wires, frame.columns.width(), frame.line);
  const double height = std::min(frame.row, (room - wires) / wavefronts);
  const auto cellOf = [&](unsigned bank, unsigned wavefront, unsigned width) {
    return QRectF(banks.left() + bank * frame.column, banks.bottom() + wavefront * height, width * frame.column, height)
        .adjusted(0.5, 0, -0.5, height > 5 ? -1 : 0);
  };

  frame.name(painter, banks, tr("banks"), paints);
  for (unsigned bank = 0; bank < kBanks; ++bank) {
    drawIfItFits(painter, QRectF(banks.left() + bank * frame.column, banks.top(), frame.column - 1, banks.height()),
                 QString::number(bank).rightJustified(2, QChar(0x2007)), paints);
    for (unsigned wavefront = 0; wavefront < wavefronts; ++wavefront)
      painter.fillRect(cellOf(bank, wavefront, 1), QColor(paints.colour(shades::kUntouched)));
  }
  frame.name(painter, cellOf(0, 0, 1), wavefronts == 1 ? tr("wavefront") : tr("wavefronts"), paints);

  const unsigned width = std::max<unsigned>(m_request.site.bytes / kBankBytes, 1);
  for (const unsigned lane : EachLane{m_request.lanes}) {
    const unsigned bank = m_request.places[lane].bank();
    const QRectF cell = cellOf(bank, m_groups[lane], width);
    painter.fillRect(cell, QColor(paints.colour(shadeOf(lane))));
    drawWire(painter, frame, lane, {cell.center().x(), banks.top()}, paints);
  }
}

}  // namespace gridlens::gui
