#pragma once

#include <QElapsedTimer>
#include <QTimer>
#include <QWidget>

#include "app/gui/document/document.hpp"
#include "app/gui/document/runner.hpp"
#include "app/gui/views/selection.hpp"

class QSplitter;

namespace gridlens::gui {

class Adviser;
class CaptureControls;
class CodeEditor;
class Comparison;
class Controls;
class FindBar;
class LessonBanner;
class Notices;
class ReportTabs;
class Tutor;

/// The panes of the window, and the loop between them: an edit starts a run, and its outcome goes to every pane.
class Workspace : public QWidget {
  Q_OBJECT

 public:
  explicit Workspace(QWidget* parent = nullptr);
  ~Workspace() override;

  Document& document() { return m_document; }
  Runner& runner() { return m_runner; }
  Selection& selection() { return m_selection; }
  Adviser& adviser() { return *m_adviser; }
  CodeEditor* editor() const { return m_editor; }
  FindBar* findBar() const { return m_findBar; }
  Notices* notices() const { return m_notices; }
  Comparison* comparison() const { return m_comparison; }
  ReportTabs* report() const { return m_report; }

  /// After a change of options. It runs no host code.
  void run() { start(Runner::Cause::Adjustment); }
  void runOnRequest() { start(Runner::Cause::Request); }
  void stop();
  /// Whether every edit runs.
  void setLive(bool live);
  void runInOrder();
  void setUnoptimised(bool unoptimised);
  /// No run, error message or replay is still to come.
  bool isSettled() const;

  void setPinned(bool pinned);
  void showCode(bool shown);
  void focusNextPane();
  void resetLayout();
  void saveLayout() const;

 signals:
  /// One line about the last run.
  void statusChanged(const QString& status);
  void lessonRequested(int lesson);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void connectSelection();
  void begin();
  void onEdited(Document::Origin origin);
  void introduce();
  void showResult(const Result& result);
  void showFailure();
  void markStale(const QString& status);

  // In workspace_layout.cpp.
  void layOut();
  void fitControls();

  // In workspace_notices.cpp.
  void offerPart(const TooLarge& refusal);
  void noteSize(const Run& run);
  void noteProposal(const LaunchPlan& plan);
  void noteFlags();

  // In workspace_hosting.cpp.
  void connectHosting();
  void start(Runner::Cause cause);
  void forgetHostCode();
  void showCaptureControls(bool shown);
  void askToRun(HostCode hostCode);
  void showHosted(const HostedResult& result);
  void showCapture();
  /// The last run and, for a captured launch, what the rest of the host code's run has to tell.
  Run listing();

  CodeEditor* m_editor;
  Document m_document;
  Runner m_runner;
  Selection m_selection;
  FindBar* m_findBar;
  Controls* m_controls;
  CaptureControls* m_captures;
  LessonBanner* m_banner;
  Notices* m_notices;
  ReportTabs* m_report;
  Comparison* m_comparison;
  QSplitter* m_left;
  QSplitter* m_sides;
  std::unique_ptr<Adviser> m_adviser;
  std::unique_ptr<Tutor> m_tutor;

  std::shared_ptr<const Run> m_run;  // The last one of this document.
  std::vector<Diagnostic> m_errors;
  std::vector<std::optional<std::size_t>> m_elsewhere;  // See CaptureReport.
  bool m_wasAsked = false;                              // To run this document.
  QElapsedTimer m_sinceTyping;
  QTimer m_typingPause;
  QList<int> m_unpinnedSizes;
  bool m_userSizedControls = false;
  bool m_live = true;
  int m_lesson = 0;
};

}  // namespace gridlens::gui
