#pragma once

#include <functional>

#include "app/gui/views/hardware/chart.hpp"
#include "core/model/divergence.hpp"

namespace gridlens::gui {

/// For each branch, a bar of the launch's warps: those that diverge there, those that stay together, and the others.
class DivergenceChart final : public Chart {
 public:
  DivergenceChart();

  void setDivergence(Divergence divergence);
  const Divergence& divergence() const { return m_divergence; }
  void setLitLine(int line);
  /// Where a branch is on screen; empty if it has no room.
  QRectF placeOf(std::size_t branch) const;

  std::function<void(int line)> picked;

 protected:
  void mousePressEvent(QMouseEvent* event) override;

 private:
  struct Row {
    const Branch* branch = nullptr;
    QRectF rect;
  };

  void draw(QPainter& painter, const QRectF& body, const Paints& paints) const override;
  QString tipAt(QPointF point) const override;

  /// Where not all fit, the branches with the most splits stay.
  std::vector<Row> rowsIn(const QRectF& body, const Paints& paints) const;
  const Branch* branchAt(QPointF point) const;
  void drawRow(QPainter& painter, const Row& row, const Paints& paints) const;

  Divergence m_divergence;
  int m_litLine = 0;
};

}  // namespace gridlens::gui
