#include "app/gui/window/animation_export.hpp"

#include "app/gui/panels/notices.hpp"

namespace gridlens::gui {

AnimationExport::AnimationExport(const Slides& slides, const QString& path, Notices* notices)
    : QProgressDialog(tr("Writing the animation…"), tr("Cancel"), 0, 0, notices),
      m_job([this, notices](const QString& message) {
        notices->attempt([&] { throw Error(message.toStdString()); });
        deleteLater();
      }) {
  constexpr int kUnnoticedMilliseconds = 500;
  setMinimumDuration(kUnnoticedMilliseconds);
  connect(this, &QProgressDialog::canceled, this, &QObject::deleteLater);
  m_job.submit([this, slides, path](const std::stop_token& stop) -> LatestJob::Delivery {
    slides.writeAll(path, stop);
    return [this] { deleteLater(); };
  });
}

}  // namespace gridlens::gui
