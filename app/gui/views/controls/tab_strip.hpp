#pragma once

#include <QWidget>
#include <vector>

class QTabBar;
class QToolButton;

namespace gridlens::gui {

/// A row of tabs that fits any width: the last ones move into a More menu. The current tab always shows.
class TabStrip final : public QWidget {
 public:
  TabStrip();

  /// For the current tab and its signal. Tabs are added and hidden through the strip.
  QTabBar* bar() const { return m_bar; }
  void addTab(const QString& name, const QString& tip);
  /// A tab that is not offered is neither in the row nor in the menu.
  void setOffered(int tab, bool isOffered);

  QSize sizeHint() const override;
  QSize minimumSizeHint() const override;

 protected:
  bool event(QEvent* event) override;

 private:
  class Bar;

  void fit();
  void fillMenu();

  QTabBar* m_bar;
  QToolButton* m_more;
  std::vector<bool> m_isOffered;
};

}  // namespace gridlens::gui
