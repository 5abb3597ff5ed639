#pragma once

#include <QProgressDialog>

#include "app/gui/views/latest_job.hpp"

namespace gridlens::gui {

class Notices;

/// Writes a file in the background, with a button to cancel that. It deletes itself afterwards.
class BackgroundExport final : public QProgressDialog {
 public:
  /// A failure is told in `notices`.
  BackgroundExport(const QString& label, std::function<void(const std::stop_token&)> write, Notices* notices);

 private:
  LatestJob m_job;
};

}  // namespace gridlens::gui
