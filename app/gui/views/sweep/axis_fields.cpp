#include "app/gui/views/sweep/axis_fields.hpp"

#include <algorithm>
#include <array>

#include "app/gui/views/controls/fields.hpp"
#include "app/gui/views/wording.hpp"
#include "core/advice/sweep/boundaries.hpp"
#include "core/base/notation.hpp"

namespace gridlens::gui {
namespace {

constexpr std::array kUsualBlocks{"32..1024:32", "8x4,8x8,16x8,16x16,32x8,32x16,32x32", "4x4x2,4x4x4,8x8x4,8x8x8"};

QString upTo(std::int64_t last) { return QString("1..%1").arg(last); }

}  // namespace

Variables variablesOf(const Source& source) {
  Variables variables;
  const auto add = [&](const std::string& name, const QString& values) {
    if (std::ranges::count(variables, qs(name), &Variables::value_type::first) == 0)
      variables.emplace_back(qs(name), values);
  };
  // A few blocks' worth: the pattern repeats after that.
  for (const auto& [name, value, perBlock] : sizeConstants(source))
    add(name, upTo(std::clamp<std::int64_t>(std::min(value / perBlock + 2, std::int64_t{5}) * perBlock, 48, 4096)));
  const Experiment experiment = evaluateExperiment(source);
  for (std::size_t index = 0; index < experiment.constants.size(); ++index) {
    const Value& value = experiment.constants[index];
    const std::string& name = experiment.directives.constants[index].name;
    if (const auto* whole = std::get_if<std::int64_t>(&value))
      add(name, upTo(2 * std::clamp<std::int64_t>(*whole, 8, 512)));
    else if (const auto* tuple = std::get_if<Tuple>(&value))
      add(name, kUsualBlocks[(*tuple)[2] != 1 ? 2 : (*tuple)[1] != 1 ? 1 : 0]);
  }
  if (!canVaryBlock(experiment)) return variables;
  const int rank = rankOf(experiment.launches.front().block);
  add("block", kUsualBlocks[rank - 1]);
  for (int axis = 0; axis < rank && rank > 1; ++axis) add(std::string("block.") + axisName(axis), upTo(32));
  return variables;
}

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

void AxisFields::offer(Variables variables) {
  const QString chosen = name();
  m_variables = std::move(variables);
  Variables choices;
  if (m_isSecond) choices.emplace_back(QObject::tr("nothing else"), QString());
  for (const auto& variable : m_variables) choices.emplace_back(variable.first, variable.first);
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
  const auto chosen = std::ranges::find(m_variables, name(), &Variables::value_type::first);
  m_values->setText(chosen == m_variables.end() ? QString() : chosen->second);
  m_values->setCursorPosition(0);
  m_valuesField->setVisible(chosen != m_variables.end());
}

}  // namespace gridlens::gui
