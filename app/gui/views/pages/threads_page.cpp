#include "app/gui/views/pages/threads_page.hpp"

#include <QLabel>

#include "app/gui/views/controls/fields.hpp"
#include "app/gui/views/wording.hpp"

namespace gridlens::gui {

ThreadsPage::ThreadsPage(Selection& selection) : PicturePage(selection), m_block(new QSpinBox) {
  controls().addField(tr("Block"), m_block, "block", tr("The block whose warps are shown. Or click one in the grid."));
  connect(m_block, &QSpinBox::valueChanged, this, [this](int block) {
    m_wanted = block;
    invalidate();
  });
}

void ThreadsPage::resetView() {
  m_wanted.reset();
  PicturePage::resetView();
}

void ThreadsPage::setStep(const std::optional<PlayStep>& step) {
  PicturePage::setStep(step);
  if (shownSubject().run && blockToShow(shownSubject()) != m_shownBlock) invalidate();
}

std::uint64_t ThreadsPage::blockToShow(const ShownLaunch& subject) const {
  const auto wanted = step() && step()->block ? step()->block : m_wanted;
  return wanted && *wanted < subject.launch().grid.volume() ? *wanted : m_survey.mostTellingBlock;
}

void ThreadsPage::refresh() {
  m_block->parentWidget()->findChild<QLabel*>()->setText(capitalised(blockWord(subject().plan().language)));
  const auto known = subject() == shownSubject() ? m_survey : ThreadSurvey();
  submit([this, subject = subject(), known](const std::stop_token& stop) -> LatestJob::Delivery {
    return [this, subject, survey = known.grid ? known : subject.surveyThreads(stop)] {
      m_survey = survey;
      m_shownBlock = blockToShow(subject);
      const QSignalBlocker quiet(m_block);
      m_block->setMaximum(spinValue(subject.launch().grid.volume() - 1));
      m_block->setValue(spinValue(m_shownBlock));
      present(subject, subject.threadSheet(survey, m_shownBlock));
    };
  });
}

PicturePage::Lighter ThreadsPage::lighterFor(const Target& target) const {
  if (!target.isOnlyLine()) return lighterOfOwner(target);
  return
      [subject = shownSubject(), sheet = board().sheet(), block = m_shownBlock, target](const std::stop_token& stop) {
        const LitLine line = subject.threadsOfLine(target.line, block, sheet, stop);
        return Lighting{target, line.cells, line};
      };
}

void ThreadsPage::turnToLine(const LitLine& line) {
  if (line.block) turnTo(Target::ofBlock(*line.block));
}

void ThreadsPage::turnTo(const Target& target) {
  if (!target.block) return;
  m_wanted = target.block;
  if (shownSubject().run && blockToShow(shownSubject()) != m_shownBlock) invalidate();
}

}  // namespace gridlens::gui
