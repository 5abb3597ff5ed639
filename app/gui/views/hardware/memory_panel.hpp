#pragma once

#include <QWidget>
#include <functional>

#include "app/gui/views/hardware/warp_chart.hpp"
#include "app/gui/views/latest_job.hpp"
#include "app/gui/views/selection.hpp"
#include "core/session/shown_launch.hpp"

class QSpinBox;
class QTreeWidget;

namespace gridlens::gui {

class FlowLayout;

/// The traffic of each line, over one warp's request on the chosen line.
class MemoryPanel final : public QWidget {
 public:
  /// Adds its fields to `row`. `changed` asks for `work` to be done again.
  MemoryPanel(Selection& selection, FlowLayout& row, std::function<void()> changed);

  LatestJob::Work work(const ShownLaunch& subject);
  void showMessage(const QString& message);
  void showFields(bool shown);
  /// Turns to the selected line and thread.
  void follow();
  void reset();
  Chart& chart() const { return *m_chart; }

 private:
  /// What the user asked for. The rest is left to the costliest.
  struct Choice {
    std::optional<AccessSite> site;
    int line = 0;
    std::optional<WarpId> warp;
    std::optional<std::size_t> request;
  };

  void makeTable();
  void present(const SiteTraffic* site, WarpId warp);
  void fillTable();
  void showRequest();
  void pickLane(unsigned lane);

  Selection& m_selection;
  std::function<void()> m_changed;
  QTreeWidget* m_table;
  WarpChart* m_chart;
  QSpinBox* m_block;
  QSpinBox* m_warp;
  QSpinBox* m_request;
  std::vector<QWidget*> m_fields;

  Choice m_choice;
  ShownLaunch m_shown;
  std::shared_ptr<const LaunchTraffic> m_traffic;
  std::vector<Request> m_requests;
};

}  // namespace gridlens::gui
