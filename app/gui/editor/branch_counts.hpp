#pragma once

#include <QObject>
#include <QTimer>

#include "app/gui/views/latest_job.hpp"
#include "app/gui/views/result.hpp"

namespace gridlens {
struct Divergence;
}

namespace gridlens::gui {

class CodeEditor;
class Selection;

/// Keeps the count of divergent warps beside each branch in an editor's margin, for the selected launch.
class BranchCounts : public QObject {
  Q_OBJECT

 public:
  BranchCounts(CodeEditor* editor, Selection* selection, QObject* parent = nullptr);

  /// The counts follow later. There are none unless the editor still holds the result's text, and an edit clears them.
  void setResult(const Result& result);
  void clear();
  bool isBusy() const { return m_pause.isActive() || m_job.isBusy(); }

 private:
  void restart();
  void count();
  void show(const Divergence& divergence);

  CodeEditor* m_editor;
  Selection* m_selection;
  Result m_result;
  QTimer m_pause;  // The pictures come first, and a drag's next run may be on its way.
  LatestJob m_job;
};

}  // namespace gridlens::gui
