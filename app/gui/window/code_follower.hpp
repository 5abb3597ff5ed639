#pragma once

#include <QObject>

#include "app/gui/editor/branch_counts.hpp"
#include "app/gui/views/result.hpp"
#include "core/model/ptx_listing.hpp"

namespace gridlens::gui {

class CodeEditor;
class PtxPane;
class Selection;
class StepsPage;

/// Keeps the source's margin and its PTX up to date with the run and with the Steps tab.
class CodeFollower final : public QObject {
 public:
  CodeFollower(CodeEditor* editor, PtxPane* ptx, StepsPage* steps, Selection* selection);

  /// Without a run, it forgets the one before.
  void setResult(const Result& result);
  /// The text has changed, so that the run's lines may no longer be its own.
  void markStale();
  void showPtx(bool shown);
  bool isBusy() const { return m_branchCounts.isBusy(); }

 private:
  void listRun();
  void follow();

  CodeEditor* m_editor;
  PtxPane* m_ptx;
  StepsPage* m_steps;
  Selection* m_selection;
  BranchCounts m_branchCounts;
  Result m_result;
  PtxListing m_listing;  // Of the run's own code. It is made only while the pane shows.
  bool m_isStale = false;
};

}  // namespace gridlens::gui
