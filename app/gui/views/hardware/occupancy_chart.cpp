#include "app/gui/views/hardware/occupancy_chart.hpp"

#include <algorithm>

#include "app/gui/views/wording.hpp"
#include "core/model/hardware_wording.hpp"

namespace gridlens::gui {
namespace {

void drawTitle(QPainter& painter, const QRectF& part, const QString& title, const Paints& paints) {
  painter.setFont(paints.font(1, true));
  painter.setPen(paints.theme().text);
  painter.drawText(part, Qt::AlignLeft | Qt::AlignTop,
                   QFontMetricsF(painter.font()).elidedText(title, Qt::ElideRight, part.width()));
  painter.setFont(paints.font());
}

}  // namespace

struct OccupancyChart::Frame {
  Frame(const QRectF& body, const LaunchOccupancy& study, const Paints& paints)
      : line(lineHeight(paints)),
        waves(body.left(), body.bottom() - 1.6 * line, body.width(), 1.4 * line),
        resources(body.topLeft(), QSizeF(0.44 * body.width(), body.height() - 2.2 * line)),
        curve(resources.topRight() + QPointF(line, 0), QPointF(body.right(), resources.bottom())),
        plot(curve.adjusted(2.8 * line, 1.7 * line, -line, -1.2 * line)),
        sizes(study.device->threadsPerBlock / kWarpSize) {}

  /// The bar for blocks of this many warps.
  QRectF bar(std::uint64_t warps, double share) const {
    const double width = plot.width() / sizes;
    return {plot.left() + static_cast<double>(warps - 1) * width, plot.bottom() - share * plot.height(), width,
            share * plot.height()};
  }

  double line;
  QRectF waves;
  QRectF resources;
  QRectF curve;
  QRectF plot;
  unsigned sizes;
};

OccupancyChart::OccupancyChart() : Chart(tr("Occupancy")) {}

void OccupancyChart::setStudy(LaunchOccupancy study) {
  m_study = std::move(study);
  setHeading(
      {qs(m_study.kernel + ": " + demandText(m_study.demand) + '.'), qs(fitText(m_study)), qs(wavesText(m_study))});
}

QString OccupancyChart::tipAt(QPointF point) const {
  const Frame frame(body(), m_study, screenPaints());
  for (const auto& [threads, occupancy] : m_study.curve)
    if (frame.bar(threads / kWarpSize, 1).contains(point))
      return tr("%1 threads: %2, %3")
          .arg(countText(threads), counted(occupancy.blocks, "block"), qs(percentText(occupancy.share)));
  return {};
}

void OccupancyChart::draw(QPainter& painter, const QRectF& body, const Paints& paints) const {
  const Frame frame(body, m_study, paints);
  drawResources(painter, frame, paints);
  drawCurve(painter, frame, paints);
  if (m_study.waves) drawWaves(painter, frame, paints);
}

void OccupancyChart::drawResources(QPainter& painter, const Frame& frame, const Paints& paints) const {
  const gpu::Occupancy& occupancy = m_study.occupancy;
  std::vector<gpu::Resource> shown;
  for (const gpu::Resource resource : gpu::kResources)
    if (resource == gpu::Resource::Barriers ? occupancy.isLimitedBy(resource)
                                            : occupancy.allowedBy(resource) != gpu::Occupancy::kUnlimited)
      shown.push_back(resource);

  drawTitle(painter, frame.resources, tr("Room for how many blocks"), paints);
  const double most = m_study.device->blocksPerMultiprocessor;
  const double pitch =
      std::min((frame.resources.height() - 1.4 * frame.line) / static_cast<double>(shown.size()), 3.4 * frame.line);
  double top = frame.resources.top() + 1.4 * frame.line;
  for (const gpu::Resource resource : shown) {
    const bool limits = occupancy.isLimitedBy(resource);
    const unsigned blocks = occupancy.allowedBy(resource);
    const QRectF words(frame.resources.left(), top, frame.resources.width(), frame.line);
    painter.setPen(limits ? paints.theme().text : paints.theme().mutedText);
    painter.drawText(words, Qt::TextSingleLine,
                     qs(toString(resource) + (" (each takes " + useText(m_study, resource) + ')')));
    const double height = std::clamp(pitch - 1.3 * frame.line, 2.0, 1.3 * frame.line);
    const double width = (words.width() - 2.5 * frame.line) * std::min(blocks / most, 1.0);
    const QRectF bar(words.left(), words.bottom() + 1, width, height);
    const QColor& telling = occupancy.share < 1 ? paints.theme().warning : paints.theme().accent;
    painter.fillRect(bar, limits ? telling : QColor(paints.colour(shades::kPlain)));
    painter.setFont(paints.font(1, limits));
    if (height > 0.6 * frame.line)
      painter.drawText(QRectF(bar.right() + 4, bar.top(), words.width(), height), Qt::AlignVCenter | Qt::TextDontClip,
                       QString::number(blocks));
    painter.setFont(paints.font());
    top += pitch;
  }
}

void OccupancyChart::drawCurve(QPainter& painter, const Frame& frame, const Paints& paints) const {
  const Theme& theme = paints.theme();
  drawTitle(painter, frame.curve, tr("Occupancy by threads in a block"), paints);
  const int stride = frame.plot.height() > 6 * frame.line ? 25 : 50;
  for (int percent = 0; percent <= 100; percent += stride) {
    const double y = frame.plot.bottom() - frame.plot.height() * percent / 100;
    painter.setPen(theme.faint);
    painter.drawLine(QPointF(frame.plot.left(), y), QPointF(frame.plot.right(), y));
    painter.setPen(theme.mutedText);
    painter.drawText(
        QRectF(frame.curve.left(), y - frame.line / 2, frame.plot.left() - frame.curve.left() - 4, frame.line),
        Qt::AlignRight | Qt::TextDontClip, QString("%1%").arg(percent));
  }
  for (const auto& [threads, occupancy] : m_study.curve) {
    const bool isPresent = threads >= m_study.demand.threads && threads - m_study.demand.threads < kWarpSize;
    painter.fillRect(frame.bar(threads / kWarpSize, occupancy.share).adjusted(0.5, 0, -0.5, 0),
                     isPresent ? theme.accent : QColor(paints.colour(shades::kPlainAlternate)));
  }
  for (unsigned warps = 0; warps <= frame.sizes; warps += 8) {
    const unsigned marked = std::max(warps, 1U);
    painter.drawText(QRectF(frame.bar(marked, 0).center().x(), frame.plot.bottom() + 2, 0, frame.line),
                     Qt::AlignHCenter | Qt::TextDontClip, QString::number(marked * kWarpSize));
  }
}

void OccupancyChart::drawWaves(QPainter& painter, const Frame& frame, const Paints& paints) const {
  constexpr unsigned kMostShown = 8;
  const Waves& waves = *m_study.waves;
  drawTitle(painter, frame.waves.adjusted(0, 0.2 * frame.line, 0, 0), tr("Waves"), paints);
  const QRectF strip = frame.waves.adjusted(4 * frame.line, 0, 0, 0);
  const auto shown = static_cast<unsigned>(std::min<Count>(waves.count(), kMostShown));
  for (unsigned each = 0; each < shown; ++each) {
    const double width = strip.width() / shown;
    const QRectF box(strip.left() + each * width, strip.top(), width - 3, strip.height());
    painter.setPen(paints.theme().text);
    if (waves.count() > kMostShown && each == shown - 2) {
      if (!drawIfItFits(painter, box, "+ " + countText(waves.count() - shown + 1), paints))
        drawIfItFits(painter, box, "…", paints);
      continue;
    }
    const bool isLast = each == shown - 1;
    painter.fillRect(box, QColor(paints.colour(shades::kUntouched)));
    painter.fillRect(
        QRectF(box.topLeft(), QSizeF(std::max(box.width() * (isLast ? waves.lastShare() : 1), 1.0), box.height())),
        QColor(mix(paints.theme().background, paints.theme().accent, 0.45)));
    drawIfItFits(painter, box,
                 isLast ? tr("%1 of %2").arg(waves.blocksInLast()).arg(waves.blocksPerWave)
                        : QString::number(waves.blocksPerWave),
                 paints);
  }
}

}  // namespace gridlens::gui
