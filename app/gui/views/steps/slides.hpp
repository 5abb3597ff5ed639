#pragma once

#include <QSize>
#include <QString>
#include <stop_token>

#include "app/gui/views/scenes.hpp"
#include "core/scenes/steps/stepped_block.hpp"

namespace gridlens::gui {

/// A stepped block for a talk, in black on white. Any thread may write them.
struct Slides {
  std::shared_ptr<const SteppedBlock> block;
  StepPicture picture = StepPicture::Memory;
  Stops stops;
  Target selected;
  QSize size{1000, 620};

  /// One moment as .png, .pdf or .svg. Throws Error.
  void writeOne(const QString& path, Moment moment) const;
  /// Every stop, as an animated .gif or a .pdf with a page for each. Throws Error or Cancelled.
  void writeAll(const QString& path, const std::stop_token& stop = {}) const;
};

}  // namespace gridlens::gui
