#include "app/gui/window/background_export.hpp"

#include "app/gui/panels/notices.hpp"

namespace gridlens::gui {

BackgroundExport::BackgroundExport(const QString& label, std::function<void(const std::stop_token&)> write,
                                   Notices* notices)
    : QProgressDialog(label, tr("Cancel"), 0, 0, notices), m_job([this, notices](const QString& message) {
        notices->attempt([&] { throw Error(message.toStdString()); });
        deleteLater();
      }) {
  constexpr int kUnnoticedMilliseconds = 500;
  setMinimumDuration(kUnnoticedMilliseconds);
  connect(this, &QProgressDialog::canceled, this, &QObject::deleteLater);
  m_job.submit([this, write = std::move(write)](const std::stop_token& stop) -> LatestJob::Delivery {
    write(stop);
    return [this] { deleteLater(); };
  });
}

}  // namespace gridlens::gui
