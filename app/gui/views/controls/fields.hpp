#pragma once

#include <QButtonGroup>
#include <QComboBox>
#include <QSpinBox>
#include <optional>

#include "app/gui/views/controls/flow_layout.hpp"
#include "app/gui/views/scenes.hpp"
#include "core/scenes/colouring.hpp"

// The fields that several pages have. Each adds itself to a row of controls.

namespace gridlens::gui {

/// Chooses what the colours stand for.
class ColouringBox final : public QComboBox {
 public:
  ColouringBox(FlowLayout& row, const std::vector<Colouring>& colourings);

  Colouring colouring() const { return static_cast<Colouring>(currentData().toInt()); }
};

/// Chooses one z slice, or all. It shows only where there are several.
class SliceBox final : public QSpinBox {
 public:
  explicit SliceBox(FlowLayout& row);

  /// Emits nothing.
  void setDepth(std::uint64_t slices, bool allowsAll);
  std::optional<std::uint64_t> slice() const;
  void reset();
  /// Turns to slice `z`, unless all are shown.
  void reveal(std::uint64_t z);

 private:
  QWidget* m_field;
};

/// A button for each name and tip, of which one is down. Their ids in `group` count from 0.
void addChoiceButtons(FlowLayout& row, QButtonGroup& group, const std::vector<std::pair<QString, QString>>& choices);

/// Replaces a combo box's entries (text and data) without a signal, and chooses the one with `data`, else the first.
void setChoices(QComboBox& box, const std::vector<std::pair<QString, QString>>& choices, const QString& data);

/// A count or an index as a spin box can hold it.
int spinValue(Count number);

}  // namespace gridlens::gui
