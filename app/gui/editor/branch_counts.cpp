#include "app/gui/editor/branch_counts.hpp"

#include <algorithm>

#include "app/gui/editor/code_editor.hpp"
#include "app/gui/views/selection.hpp"
#include "app/gui/views/wording.hpp"
#include "core/session/divergence.hpp"

namespace gridlens::gui {
namespace {

constexpr int kPauseBeforeCounting = 200;  // Milliseconds.

/// The text is that of the line's most divergent branch, and the tip tells of them all.
MarginNote noteOn(const std::vector<const Branch*>& branches, const Divergence& divergence) {
  const Branch& shown = **std::ranges::max_element(
      branches, {}, [](const Branch* each) { return std::pair(each->divergentWarps, each->warps); });
  QStringList tip;
  for (const Branch* each : branches) tip << qs(each->text() + ": " + each->summary());
  if (divergence.sampleBlocks > 0)
    tip << QObject::tr("This is only of %1, and not of the whole grid.").arg(counted(divergence.sampleBlocks, "block"));
  return {qs(shown.tally(divergence.sampleBlocks > 0)), tip.join('\n'), shown.splits > 0 ? Tone::Warning : Tone::Muted};
}

}  // namespace

BranchCounts::BranchCounts(CodeEditor* editor, Selection* selection, QObject* parent)
    : QObject(parent), m_editor(editor), m_selection(selection) {
  editor->margin().makeRoomForNotes();
  m_pause.setSingleShot(true);
  m_pause.setInterval(kPauseBeforeCounting);
  connect(&m_pause, &QTimer::timeout, this, &BranchCounts::count);
  connect(editor, &CodeEditor::textChanged, this, &BranchCounts::clear);
  connect(selection, &Selection::launchChanged, this, &BranchCounts::restart);
}

void BranchCounts::setResult(const Result& result) {
  const bool isOfThisText = qs(result.source.text) == m_editor->text();
  if (isOfThisText && result.run && result.run == m_result.run) return;
  m_result = isOfThisText ? result : Result();
  restart();
}

void BranchCounts::clear() {
  m_result = {};
  restart();
}

void BranchCounts::restart() {
  m_job.cancel();
  m_pause.stop();
  m_editor->margin().setNotes({});
  if (ShownLaunch{m_result.run, m_selection->launch()}.exists()) m_pause.start();
}

void BranchCounts::count() {
  m_job.submit([this, shown = ShownLaunch{m_result.run, m_selection->launch()},
                source = m_result.source](const std::stop_token& stop) -> LatestJob::Delivery {
    return [this, divergence = session::divergenceInPassing(shown, source, stop)] { show(divergence); };
  });
}

void BranchCounts::show(const Divergence& divergence) {
  std::map<int, std::vector<const Branch*>> byLine;
  for (const Branch& branch : divergence.branches)
    if (branch.file.empty()) byLine[branch.line].push_back(&branch);
  std::map<int, MarginNote> notes;
  for (const auto& [line, branches] : byLine) notes[line] = noteOn(branches, divergence);
  m_editor->margin().setNotes(std::move(notes));
}

}  // namespace gridlens::gui
