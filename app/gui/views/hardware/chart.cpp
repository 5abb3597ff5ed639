#include "app/gui/views/hardware/chart.hpp"

#include <QHelpEvent>
#include <QToolTip>

#include "app/gui/views/drawing/plot.hpp"
#include "app/gui/views/wording.hpp"
#include "core/base/error.hpp"

namespace gridlens::gui {
namespace {

constexpr double kMargin = 8;

}  // namespace

Chart::Chart(const QString& name) {
  setObjectName(name);
  setAccessibleName(name);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void Chart::setHeading(QStringList heading) {
  heading.removeAll(QString());
  m_heading = std::move(heading);
  setMessage({});
}

void Chart::setMessage(const QString& message) {
  m_message = message;
  if (!message.isEmpty()) m_heading.clear();
  setAccessibleDescription(message + m_heading.join(' '));
  update();
}

QRectF Chart::headingRect(QSize size, const Paints& paints) const {
  const double margin = paints.theme().scaled(kMargin);
  const QRectF room(margin, margin / 2, size.width() - 2 * margin, size.height());
  const QRectF text = QFontMetricsF(paints.font()).boundingRect(room, Qt::TextWordWrap, m_heading.join('\n'));
  return {room.topLeft(), QSizeF(room.width(), text.height())};
}

QRectF Chart::bodyRect(QSize size, const Paints& paints) const {
  const double margin = paints.theme().scaled(kMargin);
  const QRectF heading = headingRect(size, paints);
  return {heading.bottomLeft() + QPointF(0, margin), QPointF(heading.right(), size.height() - margin / 2)};
}

QRectF Chart::body() const { return m_heading.isEmpty() ? QRectF() : bodyRect(size(), screenPaints()); }

void Chart::paint(QPainter& painter, QSize size, const Paints& paints) const {
  painter.setFont(paints.font());
  if (m_heading.isEmpty()) {
    painter.setPen(paints.theme().mutedText);
    painter.drawText(QRect({}, size).marginsRemoved(QMargins() + 16), Qt::AlignCenter | Qt::TextWordWrap, m_message);
    return;
  }
  painter.setPen(paints.theme().text);
  painter.drawText(headingRect(size, paints), Qt::TextWordWrap | Qt::TextDontClip, m_heading.join('\n'));
  if (const QRectF body = bodyRect(size, paints); body.height() > 4 * lineHeight(paints)) draw(painter, body, paints);
}

void Chart::paintEvent(QPaintEvent* /*event*/) {
  const Paints paints = screenPaints();
  QPainter painter(this);
  painter.fillRect(rect(), paints.theme().background);
  paint(painter, size(), paints);
}

bool Chart::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const QString tip = body().contains(help->pos()) ? tipAt(help->pos()) : QString();
  QToolTip::showText(help->globalPos(), asTip(tip), this);
  return true;
}

void Chart::exportTo(const QString& path) const {
  if (m_heading.isEmpty()) throw Error("there is no picture to export. " + m_message.toStdString());
  Plot::paintFile(path, size(), accessibleName(),
                  [&](QPainter& painter, const Paints& paints) { paint(painter, size(), paints); });
}

double lineHeight(const Paints& paints) { return QFontMetricsF(paints.font()).height(); }

bool drawIfItFits(QPainter& painter, const QRectF& rect, const QString& text, const Paints& paints, bool bold) {
  for (const double size : {1.0, 0.85, 0.7}) {
    const QFont font = paints.font(size, bold);
    const QFontMetricsF metrics(font);
    if (metrics.horizontalAdvance(text) + 2 > rect.width() || metrics.ascent() > rect.height()) continue;
    painter.setFont(font);
    painter.drawText(rect, Qt::AlignCenter | Qt::TextDontClip, text);
    painter.setFont(paints.font());
    return true;
  }
  return false;
}

}  // namespace gridlens::gui
