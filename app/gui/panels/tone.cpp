#include "app/gui/panels/tone.hpp"

#include <QEvent>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QPainter>

#include "app/gui/views/theme.hpp"
#include "app/gui/views/wording.hpp"

namespace gridlens::gui {

Tone toneOf(Severity severity) {
  return severity == Severity::Error ? Tone::Error : severity == Severity::Warning ? Tone::Warning : Tone::Note;
}

QColor colorOf(Tone tone) {
  const Theme theme = Theme::current();
  switch (tone) {
    case Tone::Muted: return theme.mutedText;
    case Tone::Note: return theme.note;
    case Tone::Success: return theme.success;
    case Tone::Warning: return theme.warning;
    case Tone::Error: return theme.error;
    default: return theme.text;
  }
}

QColor tintOf(Tone tone, double share) {
  const QColor base = Theme::current().background;
  const QColor color = colorOf(tone);
  const auto mix = [share](int from, int to) { return qRound(from + (to - from) * share); };
  return {mix(base.red(), color.red()), mix(base.green(), color.green()), mix(base.blue(), color.blue())};
}

QString signOf(Tone tone) {
  switch (tone) {
    case Tone::Success: return "✔";
    case Tone::Warning: return "▲";
    case Tone::Error: return "✖";
    default: return "●";
  }
}

QString colored(Tone tone, const QString& html) {
  return QString("<span style='color:%1'>%2</span>").arg(colorOf(tone).name(), html);
}

QString escaped(const std::string& text) { return qs(text).toHtmlEscaped(); }

QString messageOf(const Error& error) {
  QStringList sentences;
  for (const Diagnostic& diagnostic : error.diagnostics()) sentences << asSentence(qs(diagnostic.message));
  return sentences.join(' ');
}

QFont codeFont() {
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setPointSizeF(QGuiApplication::font().pointSizeF());
  return font;
}

bool changesLook(const QEvent* event) {
  return event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange;
}

ToneLabel::ToneLabel(QWidget* parent) : QLabel(parent) {
  setTextFormat(Qt::PlainText);
  setTextInteractionFlags(Qt::TextSelectableByMouse);
  setFocusPolicy(Qt::NoFocus);
  setWordWrap(true);
  hide();
}

void ToneLabel::say(Tone tone, const QString& text) {
  m_tone = tone;
  recolor();
  setText(text);
  setVisible(!text.isEmpty());
}

void ToneLabel::changeEvent(QEvent* event) {
  QLabel::changeEvent(event);
  if (changesLook(event)) recolor();
}

void ToneLabel::recolor() {
  if (palette().color(QPalette::Active, foregroundRole()) == colorOf(m_tone)) return;
  QPalette own;
  for (const auto group : {QPalette::Active, QPalette::Inactive})
    own.setColor(group, foregroundRole(), colorOf(m_tone));
  setPalette(own);
}

void ToneStrip::setTone(Tone tone) {
  m_tone = tone;
  update();
}

void ToneStrip::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  painter.fillRect(rect(), tintOf(m_tone, 0.13));
  painter.fillRect(0, height() - 1, width(), 1, tintOf(m_tone, 0.4));
  painter.fillRect(0, 0, Theme::current().scaled(4), height(), colorOf(m_tone));
}

}  // namespace gridlens::gui
