#pragma once

#include <QStatusBar>
#include <QTimer>

class QLabel;
class QProgressBar;
class QToolButton;

namespace gridlens::gui {

class Workspace;

/// A line about the last run or, while one takes long, its progress and a button that stops it.
class RunStatus : public QStatusBar {
  Q_OBJECT

 public:
  explicit RunStatus(Workspace* workspace, QWidget* parent = nullptr);

 private:
  void refresh();

  Workspace* m_workspace;
  QLabel* m_text;
  QProgressBar* m_progress;
  QToolButton* m_stop;
  QString m_status;
  QTimer m_tick;
  int m_ticks = 0;  // Since the progress appeared.
};

}  // namespace gridlens::gui
