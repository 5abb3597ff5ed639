#include "app/gui/views/sweep/axis_fields.hpp"

#include <algorithm>

#include "app/gui/views/controls/fields.hpp"
#include "app/gui/views/wording.hpp"

namespace gridlens::gui {

AxisFields::AxisFields(FlowLayout& row, bool isSecond, const std::function<void()>& changed) : m_isSecond(isSecond) {
  const QString prefix = isSecond ? "second" : "first";
  m_name->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  row.addField(isSecond ? QObject::tr("and") : QObject::tr("Vary"), m_name, prefix + "Name",
               QObject::tr("A constant of the directives, or the block"));
  m_values->setFixedWidth(8 * m_values->fontMetrics().height());
  m_valuesField = row.addField(QObject::tr("over"), m_values, prefix + "Values",
                               QObject::tr("1..4096, or 0..1000:50 in steps, or 32..1024:*2 doubling, or 8x8,16x16"));
  m_name->setAccessibleName(isSecond ? QObject::tr("Also vary") : QObject::tr("Vary"));
  m_values->setAccessibleName(isSecond ? QObject::tr("Second values") : QObject::tr("Values"));
  m_valuesField->setVisible(!isSecond);
  QObject::connect(m_name, &QComboBox::currentIndexChanged, m_name, [this, changed] {
    startValues();
    changed();
  });
  QObject::connect(m_values, &QLineEdit::editingFinished, m_values, changed);
}

void AxisFields::offer(std::vector<session::Variable> variables) {
  const QString chosen = name();
  m_variables = std::move(variables);
  std::vector<std::pair<QString, QString>> choices;
  if (m_isSecond) choices.emplace_back(QObject::tr("nothing else"), QString());
  for (const auto& variable : m_variables) choices.emplace_back(qs(variable.name), qs(variable.name));
  setChoices(*m_name, choices, chosen);
  if (name() != chosen || chosen.isEmpty()) startValues();
}

void AxisFields::reset() {
  setChoices(*m_name, {}, {});
  m_values->clear();
}

void AxisFields::copy(const AxisFields& other) {
  offer(other.m_variables);
  m_name->setCurrentIndex(other.m_name->currentIndex());
  m_values->setText(other.m_values->text());
}

std::optional<std::string> AxisFields::text() const {
  return name().isEmpty() ? std::nullopt : std::optional((name() + '=' + m_values->text()).toStdString());
}

void AxisFields::startValues() {
  const auto chosen = std::ranges::find(m_variables, name().toStdString(), &session::Variable::name);
  m_values->setText(chosen == m_variables.end() ? QString() : qs(chosen->values));
  m_values->setCursorPosition(0);
  m_valuesField->setVisible(chosen != m_variables.end());
}

}  // namespace gridlens::gui
