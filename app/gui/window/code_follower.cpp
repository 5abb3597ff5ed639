#include "app/gui/window/code_follower.hpp"

#include "app/gui/editor/code_editor.hpp"
#include "app/gui/editor/ptx_pane.hpp"
#include "app/gui/views/steps/steps_page.hpp"
#include "app/gui/views/wording.hpp"
#include "core/session/stepping.hpp"

namespace gridlens::gui {

CodeFollower::CodeFollower(CodeEditor* editor, PtxPane* ptx, StepsPage* steps, Selection* selection)
    : m_editor(editor), m_ptx(ptx), m_steps(steps), m_selection(selection), m_branchCounts(editor, selection) {
  connect(editor, &CodeEditor::breakpointsChanged, this, [this] { m_steps->setBreakpoints(m_editor->breakpoints()); });
  connect(steps, &StepsPage::moved, this, &CodeFollower::follow);
  connect(selection, &Selection::launchChanged, this, &CodeFollower::listRun);
  connect(selection, &Selection::selectedChanged, this, [this] {
    if (const int line = m_selection->selected().line; line != 0 && !m_isStale) m_ptx->lightLines({line});
  });
  connect(editor, &CodeEditor::cursorPositionChanged, this, [this](int row) {
    if (m_ptx->isVisible() && !m_isStale) m_ptx->lightLines({row + 1});
  });
  connect(ptx, &PtxPane::lineChosen, this, [this](int line) {
    if (!m_isStale) m_selection->select(Target::ofLine(line));
  });
}

void CodeFollower::setResult(const Result& result) {
  m_result = result;
  m_isStale = false;
  m_branchCounts.setResult(result);
  listRun();
}

void CodeFollower::markStale() {
  m_isStale = true;
  m_branchCounts.clear();
  follow();
}

void CodeFollower::showPtx(bool shown) {
  m_ptx->setVisible(shown);
  listRun();
  QTimer::singleShot(0, this, &CodeFollower::follow);  // Once both have their new sizes, to scroll them.
}

void CodeFollower::listRun() {
  const ShownLaunch shown{m_result.run, m_selection->launch()};
  m_listing = !m_ptx->isHidden() && shown.exists() ? session::ptxOf(shown) : PtxListing();
  follow();
}

void CodeFollower::follow() {
  const Trace* trace = m_isStale ? nullptr : m_steps->traceInView();
  const Moment moment = m_steps->moment();
  std::vector<WarpMark> marks;
  for (const WarpStand& stand : trace ? standsAt(*trace, moment) : std::vector<WarpStand>())
    marks.push_back({stand.line, qs(stand.label), stand.isCurrent});
  m_editor->showWarps(marks);
  if (m_ptx->isHidden()) return;

  m_ptx->setListing(trace ? trace->ptx : m_listing, m_isStale);
  const Trace::Step* step = trace ? moment.stepIn(*trace) : nullptr;
  m_ptx->lightLines(m_isStale ? std::vector<int>() : std::vector{step ? step->line : m_editor->caretLine()});
  const std::size_t done = !step ? 0 : moment.instructions > 0 ? moment.instructions : step->instructions.size();
  if (done > 0)
    m_ptx->markRow(step->instructions[done - 1].row, step->warp);
  else
    m_ptx->markRow({});
}

}  // namespace gridlens::gui
