#pragma once

#include "app/gui/document/lesson.hpp"
#include "app/gui/panels/tone.hpp"

class QPushButton;
class QToolButton;

namespace gridlens::gui {

/// A lesson's title and explanation. It turns green when the lesson is solved.
class LessonBanner : public ToneStrip {
  Q_OBJECT

 public:
  enum class State { Unchecked, Open, Solved };

  explicit LessonBanner(QWidget* parent = nullptr);

  /// `lesson` counts from 1 in a course of `lessons`; it is 0 for any other file.
  void introduce(const Introduction& introduction, int lesson, int lessons);
  /// After introduce: offers the first lesson as the next.
  void inviteToLessons();
  /// `reason` says why it is not solved, where the findings do not.
  void setState(State state, const QString& reason = {});
  /// The state is that of an earlier text, until the next one is set.
  void markOld();
  /// Leaves only the line with the title and the verdict.
  void setFolded(bool isFolded);
  /// Shows a button that asks for hints, until it is pressed.
  void offerHelp(bool isOffered);

 signals:
  void nextRequested();
  void helpRequested();

 private:
  void updateLook();

  QToolButton* m_fold;
  QLabel* m_title;
  ToneLabel* m_explanation;
  ToneLabel* m_verdict;
  ToneLabel* m_reason;
  QPushButton* m_help;
  QPushButton* m_next;
  State m_state = State::Unchecked;
  bool m_isLesson = false;
  bool m_offersHelp = false;
  bool m_isOld = false;
};

}  // namespace gridlens::gui
