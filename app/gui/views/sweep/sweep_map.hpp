#pragma once

#include <QWidget>
#include <optional>

#include "core/model/sweep.hpp"

namespace gridlens::gui {

/// A cell for each case of a sweep: a strip that wraps for one axis, a heatmap for two.
class SweepMap final : public QWidget {
  Q_OBJECT

 public:
  SweepMap();

  /// It must outlive this, or the next call. Call update() when its outcomes change.
  void setSweep(const Sweep* sweep);
  /// Outlines the case that the text holds.
  void setLoaded(std::optional<std::size_t> index);
  std::optional<std::size_t> loaded() const { return m_loaded; }

  QRectF rectOf(std::size_t index) const;
  /// "n = 61: out-of-bounds"
  QString describe(std::size_t index) const;
  QStringList legendTexts() const;
  /// At the size that it has. Throws Error.
  void exportTo(const QString& path, const QString& title);

  QSize minimumSizeHint() const override { return QSize(16, 6) * fontMetrics().height(); }

 signals:
  void chosen(std::size_t index);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  struct Grid {
    std::size_t columns = 1;
    std::size_t rows = 1;
    QRectF rect;

    QSizeF cell() const { return {rect.width() / columns, rect.height() / rows}; }
  };

  Grid layOut() const;
  /// Of the cases under a pixel, a failing one if there is any, since that is what the pixel shows.
  std::optional<std::size_t> caseAt(QPointF point) const;
  std::vector<Outcome> distinctOutcomes() const;
  void paintCells(QPainter& painter, const Grid& grid) const;
  void paintLabels(QPainter& painter, const Grid& grid) const;
  void paintLegend(QPainter& painter, const Grid& grid) const;

  const Sweep* m_sweep = nullptr;
  std::optional<std::size_t> m_loaded;
};

}  // namespace gridlens::gui
