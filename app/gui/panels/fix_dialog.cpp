#include "app/gui/panels/fix_dialog.hpp"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QPushButton>
#include <QTextBlock>
#include <QTextEdit>
#include <algorithm>
#include <cmath>

#include "app/gui/panels/tone.hpp"
#include "app/gui/views/wording.hpp"
#include "core/base/text_edit.hpp"

namespace gridlens::gui {
namespace {

void writeDiff(QTextDocument& document, const std::string& diff) {
  QTextCursor cursor(&document);
  const std::vector<Span> lines = splitLines(diff);
  constexpr std::size_t kHeadLines = 3;  // The two names and the first hunk's numbers.
  for (std::size_t at = kHeadLines; at < lines.size(); ++at) {
    const QString line = qs(std::string(lines[at].in(diff)));
    if (line.startsWith('\\')) continue;
    const Tone tone = line.startsWith('+') ? Tone::Success : line.startsWith('-') ? Tone::Error : Tone::Muted;
    QTextBlockFormat block;
    if (tone != Tone::Muted) block.setBackground(tintOf(tone, 0.16));
    QTextCharFormat letters;
    letters.setForeground(colorOf(tone == Tone::Muted ? Tone::Muted : Tone::Plain));
    if (at > kHeadLines) cursor.insertBlock();
    cursor.setBlockFormat(block);
    cursor.insertText(line.startsWith('@') ? QString("  …") : line.left(1) + ' ' + line.mid(1), letters);
  }
}

}  // namespace

FixDialog::FixDialog(const session::FixOffer& fix, QWidget* parent) : QDialog(parent) {
  setWindowTitle("A fix that was tried");
  auto* column = new QVBoxLayout(this);
  for (const std::string& step : fix.steps) {
    auto* label = new ToneLabel(this);
    label->say(Tone::Plain, qs(step));
    QFont bold = label->font();
    bold.setBold(true);
    label->setFont(bold);
    column->addWidget(label);
  }

  auto* changes = new QTextEdit;
  changes->setAccessibleName("Changes");
  changes->setReadOnly(true);
  changes->setTabChangesFocus(true);
  changes->setLineWrapMode(QTextEdit::NoWrap);
  changes->setFont(codeFont());
  writeDiff(*changes->document(), fix.diff);
  changes->moveCursor(QTextCursor::Start);
  column->addWidget(changes, 1);

  auto* evidence = new ToneLabel(this);
  evidence->say(fix.isCleanAtAllSizes ? Tone::Success : Tone::Warning, qs(fix.evidence));
  column->addWidget(evidence);

  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  QPushButton* apply = buttons->addButton("Apply", QDialogButtonBox::AcceptRole);
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  column->addWidget(buttons);
  apply->setDefault(true);
  apply->setFocus();

  const int line = fontMetrics().height();
  const QSize text = changes->document()->size().toSize();
  const QSize wanted(std::max(text.width() + 4 * line, 36 * line),
                     text.height() + static_cast<int>(std::ceil((7 + 1.4 * fix.steps.size()) * line)));
  resize(wanted.boundedTo(parent->window()->size() * 0.9));
}

}  // namespace gridlens::gui
