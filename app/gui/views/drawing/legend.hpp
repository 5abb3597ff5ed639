#pragma once

#include <QStringList>

#include "app/gui/views/drawing/paints.hpp"

namespace gridlens::gui {

/// The key to one or more pictures, laid out in columns beside them or in rows below.
class Legend {
 public:
  Legend() = default;
  /// `room` is the height of a column or the width of a row.
  Legend(const Sheet& sheet, const Paints& paints, Qt::Orientation flow, int room);

  QSize size() const { return m_size; }
  QStringList texts() const;
  void paint(QPainter& painter, QPoint corner, const Paints& paints) const;

 private:
  struct Item {
    enum class Kind { Title, Swatch, Ramp, Note };

    Kind kind;
    QString text;
    QString highest;  // Of a ramp, whose lowest is the text.
    Shade shade = shades::kNothing;
    Mark mark = Mark::None;
    bool isGrey = false;  // Of a ramp.
    bool startsSection = false;
    QRect rect;
  };

  void add(const LegendSection& section);
  void arrange(const Paints& paints, Qt::Orientation flow, int room);

  std::vector<Item> m_items;
  QSize m_size{0, 0};
};

}  // namespace gridlens::gui
