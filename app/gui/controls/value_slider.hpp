#pragma once

#include <QSlider>
#include <cstdint>
#include <limits>

#include "core/model/value.hpp"

namespace gridlens::gui {

/// A slider for a number of any size. Its range is chosen around the first value and grows when the value reaches
/// an end.
class ValueSlider : public QSlider {
  Q_OBJECT

 public:
  explicit ValueSlider(QWidget* parent = nullptr);

  /// The range stops growing here.
  void setLimit(std::int64_t limit) { m_limit = limit; }
  /// An integer or a double. Emits nothing.
  void showValue(const Value& value);
  /// The next value shown chooses a new range.
  void forgetRange() { m_step = 0; }

 signals:
  void picked(const QString& number);

 protected:
  void mousePressEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;

 private:
  void chooseRange(double value);
  void pick(int position);

  bool m_isInteger = true;
  double m_step = 0;  // The value is the position times this.
  std::int64_t m_limit = std::numeric_limits<std::int64_t>::max() / 2;
  bool m_showing = false;
};

}  // namespace gridlens::gui
