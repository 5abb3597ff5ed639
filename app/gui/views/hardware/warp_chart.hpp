#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "app/gui/views/hardware/chart.hpp"
#include "core/model/plan.hpp"
#include "core/model/traffic.hpp"

namespace gridlens::gui {

/// One request: the warp's lanes in a row, each wired to the sector or the bank that it hits.
class WarpChart final : public Chart {
 public:
  WarpChart();

  void setRequest(std::shared_ptr<const LaunchPlan> plan, std::size_t launch, const Request& request);
  const Request& request() const { return m_request; }
  void setLitLane(std::optional<unsigned> lane);
  QRectF laneRect(unsigned lane) const;

  std::function<void(unsigned lane)> picked;

 protected:
  void mousePressEvent(QMouseEvent* event) override;

 private:
  struct Frame;

  void draw(QPainter& painter, const QRectF& body, const Paints& paints) const override;
  QString tipAt(QPointF point) const override;

  std::optional<unsigned> laneAt(QPointF point) const;
  Shade shadeOf(unsigned lane) const;
  void drawLanes(QPainter& painter, const Frame& frame, const Paints& paints) const;
  void drawWire(QPainter& painter, const Frame& frame, unsigned lane, QPointF end, const Paints& paints) const;
  void drawSectors(QPainter& painter, const Frame& frame, const Paints& paints) const;
  void drawBanks(QPainter& painter, const Frame& frame, const Paints& paints) const;

  std::shared_ptr<const LaunchPlan> m_plan;
  Request m_request;
  std::vector<Request::Place> m_sectors;       // Rising.
  std::array<unsigned, kWarpSize> m_groups{};  // Each lane's wavefront, or its index into m_sectors.
  std::optional<unsigned> m_lit;
};

}  // namespace gridlens::gui
