#pragma once

#include "app/gui/views/hardware/chart.hpp"
#include "core/model/occupancy.hpp"

namespace gridlens::gui {

/// The blocks that each resource has room for, the occupancy over block sizes, and the grid's waves.
class OccupancyChart final : public Chart {
 public:
  OccupancyChart();

  void setStudy(LaunchOccupancy study);
  const LaunchOccupancy& study() const { return m_study; }

 private:
  struct Frame;

  void draw(QPainter& painter, const QRectF& body, const Paints& paints) const override;
  QString tipAt(QPointF point) const override;

  void drawResources(QPainter& painter, const Frame& frame, const Paints& paints) const;
  void drawCurve(QPainter& painter, const Frame& frame, const Paints& paints) const;
  void drawWaves(QPainter& painter, const Frame& frame, const Paints& paints) const;

  LaunchOccupancy m_study;
};

}  // namespace gridlens::gui
