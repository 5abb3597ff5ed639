#include "app/gui/views/pages/translate_page.hpp"

#include <QEvent>
#include <QFontDatabase>
#include <QScrollBar>
#include <QTextBrowser>

#include "app/gui/views/theme.hpp"
#include "app/gui/views/wording.hpp"
#include "core/session/translating.hpp"

namespace gridlens::gui {
namespace {

/// A row of the table: the notation's name, and beside it what one writes.
QString rowOf(const Translation& translation, const Theme& theme) {
  const auto inColour = [](const std::string& text, const QColor& colour) {
    return QString("<div style='color:%1'>%2</div>").arg(colour.name(), qs(text).toHtmlEscaped());
  };
  const QString family = QFontInfo(QFontDatabase::systemFont(QFontDatabase::FixedFont)).family();
  QString cell =
      QString("<div style='font-family:\"%1\"; white-space:pre-wrap'>%2<br><span style='color:%3'>%4</span></div>")
          .arg(family, qs(translation.launch).toHtmlEscaped().replace('\n', "<br>"), theme.note.name(),
               qs(translation.index).toHtmlEscaped().replace('\n', "<br>"));
  cell += inColour(translation.difference, theme.mutedText);
  for (const std::string& loss : translation.losses) cell += inColour("⚠ " + loss, theme.warning);
  const QString rule = QString("style='border-top:1px solid %1'").arg(theme.faint.name());
  return QString("<tr><td width='15%' %1><b>%2</b></td><td %1>%3</td></tr>")
      .arg(rule, qs(translation.name).replace(' ', "<br>"), cell);
}

}  // namespace

TranslatePage::TranslatePage(Selection& selection) : Page(selection, new QTextBrowser) {
  browser().setAccessibleName(tr("The launch in every notation"));
  browser().setFrameShape(QFrame::NoFrame);
}

QTextBrowser& TranslatePage::browser() const { return *static_cast<QTextBrowser*>(view()); }

void TranslatePage::refresh() {
  const Theme theme = Theme::current();
  QString rows;
  for (const Translation& each : session::translationsOf(subject().launch())) rows += rowOf(each, theme);
  QScrollBar* bar = browser().verticalScrollBar();
  const int position = bar->value();
  browser().setHtml("<table width='100%' cellpadding='3' style='border-collapse:collapse'>" + rows + "</table>");
  bar->setValue(position);
  emit shown();
}

void TranslatePage::showMessage(const QString& message) { browser().setPlainText(message); }

void TranslatePage::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) invalidate();
}

}  // namespace gridlens::gui
