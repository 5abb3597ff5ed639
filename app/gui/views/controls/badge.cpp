#include "app/gui/views/controls/badge.hpp"

#include <QEvent>
#include <QPainter>
#include <QStyle>

#include "app/gui/views/theme.hpp"

namespace gridlens::gui {

Badge::Badge(QWidget* over, Qt::AlignmentFlag corner) : QLabel(over), m_corner(corner) {
  setAttribute(Qt::WA_TransparentForMouseEvents);
  setTextFormat(Qt::PlainText);
  QFont bold;
  bold.setBold(true);
  setFont(bold);
  over->installEventFilter(this);
}

void Badge::say(const QString& text, bool isWarning) {
  m_isWarning = isWarning;
  setText(text);
  place();
}

void Badge::place() {
  const QRect room = parentWidget()->rect() - QMargins(2, 2, 2, 2);
  const int line = fontMetrics().height();
  const QSize size(fontMetrics().horizontalAdvance(text()) + line, line + 4);
  setGeometry(QStyle::alignedRect(Qt::LeftToRight, m_corner | Qt::AlignRight, size.boundedTo(room.size()), room));
  raise();
}

bool Badge::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize || event->type() == QEvent::FontChange || event->type() == QEvent::LayoutRequest)
    place();
  return false;
}

void Badge::paintEvent(QPaintEvent* /*event*/) {
  if (text().isEmpty()) return;
  const Theme theme = Theme::current();
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(m_isWarning ? theme.warning : theme.mutedText);
  painter.setBrush(theme.background);
  painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), theme.scaled(3), theme.scaled(3));
  painter.drawText(rect(), Qt::AlignCenter, fontMetrics().elidedText(text(), Qt::ElideRight, width() - 4));
}

}  // namespace gridlens::gui
