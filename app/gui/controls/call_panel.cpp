#include "app/gui/controls/call_panel.hpp"

#include <QBoxLayout>
#include <QEvent>
#include <QLineEdit>

#include "app/gui/controls/control_row.hpp"
#include "app/gui/controls/value_slider.hpp"
#include "app/gui/document/document.hpp"
#include "app/gui/panels/tone.hpp"
#include "app/gui/views/selection.hpp"
#include "app/gui/views/wording.hpp"
#include "core/base/notation.hpp"
#include "core/base/tiling.hpp"

namespace gridlens::gui {
namespace {

constexpr int kCallColumns = 15;

QString arithmeticOf(const Launch& launch, bool hasThreadCount) {
  QStringList lines{hasThreadCount ? "The call's last argument counts threads, not blocks."
                                   : "The call has no thread count, so its largest list is tiled."};
  const Tiling tiling{*launch.extent, {launch.block.x, launch.block.y}, launch.grid};
  for (const std::string& axis : describeAxes(tiling))
    if (!axis.starts_with('z')) lines << qs(axis);
  if (launch.block.z > 1 || launch.extent->z > 1) lines << "z: the grid stays 1, whatever the block's z";
  return lines.join('\n');
}

}  // namespace

CallPanel::CallPanel(Document* document, const Selection* selection, QWidget* parent)
    : QWidget(parent), m_document(document), m_selection(selection), m_arithmetic(new ToneLabel(this)) {
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(8, 6, 8, 4);
  column->setSpacing(3);
  addRow(m_block, "block", "The block dimensions of CUDAFunctionLoad: 256 or {16, 8}", defaultDevice().maxBlock);
  addRow(m_threads, "threads", "The call's last argument. Clear it, and the largest list is tiled.",
         defaultDevice().maxGrid);
  m_block.row->field()->setPlaceholderText("256");
  m_threads.row->field()->setPlaceholderText("largest list");
  m_arithmetic->setObjectName("tiling");
  column->addWidget(m_arithmetic);
  column->addStretch();
}

void CallPanel::addRow(SizeRow& size, const QString& name, const QString& tip, const Dim3& limits) {
  size.row = new ControlRow(name, m_document, [this, &size](const std::string& typed) {
    m_document->rewriteUnchecked([&](std::string_view text) {
      if (text != m_sites.text()) throw Error("the snippet is still being read");
      return m_sites.edit(m_selection->launch(), size.size, typed);
    });
  });
  size.row->field()->setToolTip(tip);
  for (int axis = 0; axis < 3; ++axis) {
    size.axisNames[axis] = new QLabel(QChar(axisName(axis)));
    size.row->addWidget(size.axisNames[axis]);
    size.sliders[axis] = size.row->addSlider(name + '.' + axisName(axis), [&size, axis](const QString& number) {
      QStringList numbers;
      for (int each = 0; each < size.axes; ++each)
        numbers << (each == axis ? number : QString::number(size.shown[each]));
      return numbers.join(", ");
    });
    size.sliders[axis]->setLimit(static_cast<std::int64_t>(limits[axis]));
  }
  layout()->addWidget(size.row);
}

void CallPanel::refresh(std::shared_ptr<const Run> run) {
  m_run = std::move(run);
  m_reading.cancel();
  if (Source source = m_document->source(); source.text != m_sites.text()) {
    m_reading.submit([this, source = std::move(source)](const std::stop_token& stop) -> LatestJob::Delivery {
      return [this, sites = session::SnippetCalls(source, stop)] {
        m_sites = sites;
        showCall();
      };
    });
    if (m_run) return;
  }
  showCall();
}

void CallPanel::reset() const {
  m_block.row->reset();
  m_threads.row->reset();
}

void CallPanel::showCall() {
  const std::size_t index = m_selection->launch();
  const bool hasRun =
      m_run && vocabularyOf(m_run->plan->language).directive.empty() && index < m_run->plan->launches.size();
  const Launch launch = hasRun ? m_run->plan->launches[index] : Launch{.extent = Dim3{}};
  showSize(m_block, launch.block);
  showSize(m_threads, *launch.extent);
  const auto refusal = hasRun ? checkLaunch(*m_run->options.device, launch.grid, launch.block, 0) : std::nullopt;
  const bool blamesBlock = refusal && refusal->field == LaunchRefusal::Field::Block;
  m_block.row->showProblem(blamesBlock ? qs(refusal->reason) : "");
  m_threads.row->showProblem(refusal && !blamesBlock ? qs(refusal->reason) : "");
  m_arithmetic->say(Tone::Muted, hasRun ? arithmeticOf(launch, m_sites.written(index, Size::Extent) != "") : "");
  alignRows({m_block.row, m_threads.row}, kCallColumns);
}

void CallPanel::showSize(SizeRow& size, const Dim3& ran) {
  const auto written = m_sites.written(m_selection->launch(), size.size);
  const auto numbers = parseDim3(written.value_or(""));
  size.shown = numbers.value_or(ran);
  size.axes = numbers ? std::min(static_cast<int>(qs(*written).count(',')) + 1, 3) : rankOf(ran);
  size.row->setEnabled(written.has_value());
  size.row->showText(qs(written.value_or("")), numbers || !m_run ? "" : qs(sizeText(ran)));
  for (int axis = 0; axis < 3; ++axis) {
    size.sliders[axis]->setVisible(written && axis < size.axes);
    size.axisNames[axis]->setVisible(written && axis < size.axes && size.axes > 1);
    size.sliders[axis]->showValue(static_cast<std::int64_t>(size.shown[axis]));
  }
}

void CallPanel::changeEvent(QEvent* event) {
  if (event->type() == QEvent::FontChange) alignRows({m_block.row, m_threads.row}, kCallColumns);
}

}  // namespace gridlens::gui
