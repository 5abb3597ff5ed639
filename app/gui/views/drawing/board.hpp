#pragma once

#include <QWidget>

#include "app/gui/views/drawing/canvas.hpp"
#include "app/gui/views/drawing/legend.hpp"

namespace gridlens::gui {

/// Heatmaps side by side under a heading, with one legend: what the window shows and what is exported.
class Board : public QWidget {
  Q_OBJECT

 public:
  explicit Board(QWidget* parent = nullptr);

  void setSheet(Sheet sheet);
  /// Takes the pictures' place.
  void setMessage(const QString& message);
  /// A line under the heading, about what is selected. It outlives a change of sheet.
  void setCaption(const QString& caption);
  void setTurns(std::uint32_t turns);
  void forgetZooms();

  const Sheet& sheet() const { return m_sheet; }
  const std::vector<SharedPicture>& pictures() const { return m_sheet.pictures; }
  /// One for each picture.
  std::span<Canvas* const> canvases() const { return std::span(m_canvases).first(pictures().size()); }
  const QStringList& heading() const { return m_heading; }
  const QString& caption() const { return m_caption; }
  const QString& message() const { return m_message; }
  QStringList legendTexts() const { return m_page.legend.texts(); }

  /// Black on white. Without a size, it takes the one it has on screen. Throws Error.
  void exportTo(const QString& path, QSize pageSize = {});

  QSize minimumSizeHint() const override { return QSize(16, 12) * fontMetrics().height(); }

 signals:
  void picked(const gridlens::scenes::Target& target);
  void pointedAt(const gridlens::scenes::Target& target);
  void viewportChanged();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void changeEvent(QEvent* event) override;

 private:
  struct Page {
    QRect heading;
    std::vector<QRect> pictures;
    Legend legend;
    QPoint legendCorner;
  };

  QString textAbove() const;
  Page layOut(QSize size, const Paints& paints) const;
  void arrange();
  void paintSurround(QPainter& painter, const Page& page, const Paints& paints) const;

  Paints m_paints;
  Sheet m_sheet;
  std::vector<Canvas*> m_canvases;  // Spare ones are hidden, and keep their zooms.
  QStringList m_heading;
  QString m_caption;
  QString m_message;
  std::uint32_t m_turns = kAllTurns;
  Page m_page;
};

}  // namespace gridlens::gui
