#pragma once

#include <QComboBox>
#include <QLineEdit>
#include <functional>
#include <optional>

#include "app/gui/views/controls/flow_layout.hpp"
#include "core/session/sweeping.hpp"

namespace gridlens::gui {

/// A name and its values: one --vary.
class AxisFields {
 public:
  /// The second axis may stay unused. `changed` is called after the user's own changes only.
  AxisFields(FlowLayout& row, bool isSecond, const std::function<void()>& changed);

  /// Keeps the choice and its values if the name is still there.
  void offer(std::vector<session::Variable> variables);
  void reset();
  void copy(const AxisFields& other);
  QString name() const { return m_name->currentData().toString(); }
  std::optional<std::string> text() const;

 private:
  void startValues();

  bool m_isSecond;
  std::vector<session::Variable> m_variables;
  QComboBox* m_name = new QComboBox;
  QLineEdit* m_values = new QLineEdit;
  QWidget* m_valuesField;
};

}  // namespace gridlens::gui
