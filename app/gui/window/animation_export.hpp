#pragma once

#include <QProgressDialog>

#include "app/gui/views/latest_job.hpp"
#include "app/gui/views/steps/slides.hpp"

namespace gridlens::gui {

class Notices;

/// Writes an animation in the background, with a button to cancel that. It deletes itself afterwards.
class AnimationExport final : public QProgressDialog {
 public:
  /// A failure is told in `notices`.
  AnimationExport(const Slides& slides, const QString& path, Notices* notices);

 private:
  LatestJob m_job;
};

}  // namespace gridlens::gui
