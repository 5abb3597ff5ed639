#include "app/gui/panels/lesson_banner.hpp"

#include <QGridLayout>
#include <QPushButton>
#include <QToolButton>

namespace gridlens::gui {

LessonBanner::LessonBanner(QWidget* parent)
    : ToneStrip(parent),
      m_fold(new QToolButton),
      m_title(new QLabel),
      m_explanation(new ToneLabel(this)),
      m_verdict(new ToneLabel(this)),
      m_reason(new ToneLabel(this)),
      m_help(new QPushButton("Show hints")),
      m_next(new QPushButton("Next lesson")) {
  setAccessibleName("Lesson");
  m_fold->setAccessibleName("Fold the explanation");
  m_fold->setToolTip("Show or hide the explanation");
  m_fold->setAutoRaise(true);
  m_fold->setArrowType(Qt::DownArrow);
  m_title->setTextFormat(Qt::PlainText);
  m_title->setWordWrap(true);
  m_explanation->setTextFormat(Qt::RichText);
  m_verdict->setWordWrap(false);
  QFont bold;
  bold.setBold(true);
  m_title->setFont(bold);
  m_verdict->setFont(bold);

  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(8, 2, 8, 5);
  grid->setVerticalSpacing(0);
  grid->setColumnStretch(1, 1);
  grid->addWidget(m_fold, 0, 0);
  grid->addWidget(m_title, 0, 1);
  grid->addWidget(m_verdict, 0, 2);
  grid->addWidget(m_help, 0, 3);
  grid->addWidget(m_next, 0, 4);
  grid->addWidget(m_explanation, 1, 1, 1, 4);
  grid->addWidget(m_reason, 2, 1, 1, 4);
  m_help->setToolTip("Adds a hint to each finding, and offers a fix if there is one");

  connect(m_next, &QPushButton::clicked, this, &LessonBanner::nextRequested);
  connect(m_help, &QPushButton::clicked, this, [this] {
    offerHelp(false);
    emit helpRequested();
  });
  connect(m_fold, &QToolButton::clicked, this, [this] { setFolded(m_fold->arrowType() == Qt::DownArrow); });
  hide();
}

void LessonBanner::introduce(const Introduction& introduction, int lesson, int lessons) {
  m_isLesson = lesson > 0;
  m_title->setText((m_isLesson ? QString("Lesson %1 of %2: ").arg(lesson).arg(lessons) : "") + introduction.title);
  m_explanation->setText(
      introduction.explanation.toHtmlEscaped().replace("\nTask:", "\n<b>Task:</b>").replace('\n', "<br>"));
  m_next->setText("Next lesson");
  m_next->setVisible(m_isLesson && lesson < lessons);
  updateLook();
}

void LessonBanner::inviteToLessons() {
  m_next->setText("Start the lessons");
  m_next->show();
}

void LessonBanner::setFolded(bool isFolded) {
  m_fold->setArrowType(isFolded ? Qt::RightArrow : Qt::DownArrow);
  updateLook();
}

void LessonBanner::markOld() {
  m_isOld = m_state != State::Unchecked;
  m_reason->say(Tone::Muted, m_reason->text());
  updateLook();
}

void LessonBanner::setState(State state, const QString& reason) {
  m_state = state;
  m_isOld = false;
  m_reason->say(Tone::Warning, reason);
  updateLook();
}

void LessonBanner::offerHelp(bool isOffered) {
  m_offersHelp = isOffered;
  updateLook();
}

void LessonBanner::updateLook() {
  m_explanation->setVisible(m_fold->arrowType() == Qt::DownArrow && !m_explanation->text().isEmpty());
  m_help->setVisible(m_offersHelp && m_state != State::Solved);
  const bool isSolved = m_state == State::Solved;
  const QString verdict =
      isSolved ? (m_isLesson ? "Solved" : "Result as expected") : (m_isLesson ? "Not solved yet" : "Not right yet");
  setTone(isSolved && !m_isOld ? Tone::Success : Tone::Note);
  if (m_isOld)
    m_verdict->say(Tone::Warning, "Old result: " + verdict);
  else if (isSolved)
    m_verdict->say(Tone::Success, signOf(Tone::Success) + ' ' + verdict);
  else
    m_verdict->say(Tone::Muted, m_state == State::Unchecked ? "" : verdict);
}

}  // namespace gridlens::gui
