#pragma once

#include <functional>

#include "app/gui/views/hardware/chart.hpp"
#include "core/model/shape_ranking.hpp"

namespace gridlens::gui {

/// A heatmap of block shapes, with the width across and the height down.
class ShapesChart final : public Chart {
 public:
  ShapesChart();

  void setRanking(ShapeRanking ranking, ShapeCriterion criterion);
  const ShapeRanking& ranking() const { return m_ranking; }
  QRectF cellRect(const Dim3& block) const;

  std::function<void(const Dim3& block)> picked;

 protected:
  void mousePressEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  struct Frame;

  void draw(QPainter& painter, const QRectF& body, const Paints& paints) const override;
  QString tipAt(QPointF point) const override;

  const BlockShape* shapeAt(QPointF point) const;
  QString valueText(const BlockShape& shape) const;
  void drawAxes(QPainter& painter, const Frame& frame, const Paints& paints) const;
  void drawKey(QPainter& painter, const Frame& frame, const Paints& paints) const;

  ShapeRanking m_ranking;
  ShapeCriterion m_criterion = ShapeCriterion::Score;
  std::vector<std::uint64_t> m_widths;  // Rising.
  std::vector<std::uint64_t> m_heights;
  Dim3 m_cursor;  // The keyboard's.
};

}  // namespace gridlens::gui
