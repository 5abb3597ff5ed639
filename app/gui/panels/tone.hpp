#pragma once

#include <QLabel>

#include "core/base/error.hpp"

namespace gridlens::gui {

/// What a piece of text means, which the theme turns into a colour.
enum class Tone { Plain, Muted, Note, Success, Warning, Error };

Tone toneOf(Severity severity);
QColor colorOf(Tone tone);
/// The background with this share of the tone's colour.
QColor tintOf(Tone tone, double share);
/// A sign that tells the tones apart without colour.
QString signOf(Tone tone);
/// `html` in the tone's colour.
QString colored(Tone tone, const QString& html);
/// The user's or the kernel's text, safe to put into rich text.
QString escaped(const std::string& text);
/// The error's messages as sentences, without their places.
QString messageOf(const Error& error);
/// The monospaced font at the application's size.
QFont codeFont();

/// Whether the event calls for new colours or sizes.
bool changesLook(const QEvent* event);

/// Plain, wrapped text that hides itself while it is empty.
class ToneLabel : public QLabel {
  Q_OBJECT

 public:
  explicit ToneLabel(QWidget* parent = nullptr);

  void say(Tone tone, const QString& text);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void recolor();

  Tone m_tone = Tone::Plain;
};

/// A tinted strip across the window.
class ToneStrip : public QWidget {
  Q_OBJECT

 public:
  using QWidget::QWidget;

  Tone tone() const { return m_tone; }
  void setTone(Tone tone);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  Tone m_tone = Tone::Note;
};

}  // namespace gridlens::gui
