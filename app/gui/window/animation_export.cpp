#include "app/gui/window/animation_export.hpp"

#include <QProgressDialog>

#include "app/gui/views/latest_job.hpp"

namespace gridlens::gui {

void exportAnimation(const Slides& slides, const QString& path, QWidget* window) {
  QProgressDialog dialog(QObject::tr("Writing the animation…"), QObject::tr("Cancel"), 0, 0, window);
  QString failure;
  LatestJob job([&](const QString& message) {
    failure = message;
    dialog.accept();
  });
  job.submit([&](const std::stop_token& stop) -> LatestJob::Delivery {
    slides.writeAll(path, stop);
    return [&] { dialog.accept(); };
  });
  dialog.exec();
  job.cancel();
  if (!failure.isEmpty()) throw Error(failure.toStdString());
}

}  // namespace gridlens::gui
