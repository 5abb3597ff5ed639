#include "app/gui/window/gpu_dialog.hpp"

#include <QBoxLayout>
#include <QFontDatabase>
#include <QPlainTextEdit>

#include "app/gui/views/wording.hpp"
#include "core/engine/gpu/backend.hpp"
#include "core/languages/make_plan.hpp"
#include "core/report/gpu_report.hpp"

namespace gridlens::gui {

GpuDialog::GpuDialog(Question question, Source source, RunOptions options, QWidget* parent)
    : QDialog(parent),
      m_text(new QPlainTextEdit("Running…")),
      m_job([this](const QString& problem) { m_text->setPlainText(problem); }) {
  setAttribute(Qt::WA_DeleteOnClose);
  setWindowTitle(question == Question::Compare ? "CPU and GPU" : "Time on the GPU");
  QFont fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  fixed.setPointSizeF(font().pointSizeF());
  m_text->setFont(fixed);
  m_text->setReadOnly(true);
  m_text->setAccessibleName("GPU report");
  (new QVBoxLayout(this))->addWidget(m_text);
  resize(QSize(54, 28) * fontMetrics().height());

  source.architecture = gpu::kPresentArchitecture;
  m_job.submit([this, question, source = std::move(source),
                options = std::move(options)](const std::stop_token& stop) -> LatestJob::Delivery {
    gpu::requireDevice();
    const auto plan = makePlan(source, stop);
    const std::string text = question == Question::Compare
                                 ? textReport(compareBackends(source, options, kUsualShownElements, stop))
                                 : textReport(timeOnGpu(source, plan, options, stop));
    return [this, text] { m_text->setPlainText(qs(text)); };
  });
}

}  // namespace gridlens::gui
