#pragma once

#include <QObject>

#include "app/gui/views/scenes.hpp"

namespace gridlens::gui {

/// The one selection that heatmaps, tables, findings, source and inspector all follow.
class Selection : public QObject {
  Q_OBJECT

 public:
  using QObject::QObject;

  std::size_t launch() const { return m_launch; }
  const Target& selected() const { return m_selected; }
  const Target& hovered() const { return m_hovered; }
  /// What is under the pointer if anything is, else what is selected.
  const Target& shown() const { return m_hovered.empty() ? m_selected : m_hovered; }

  /// Another launch has other threads, so this clears what is selected and hovered.
  void setLaunch(std::size_t launch);
  /// An empty target clears the selection.
  void select(Target target);
  void hover(Target target);

 signals:
  void launchChanged();
  void selectedChanged();
  void hoveredChanged();

 private:
  std::size_t m_launch = 0;
  Target m_selected;
  Target m_hovered;
};

}  // namespace gridlens::gui
