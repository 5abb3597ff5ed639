#include "app/gui/views/selection.hpp"

namespace gridlens::gui {

void Selection::setLaunch(std::size_t launch) {
  if (launch == m_launch) return;
  hover({});
  select({});
  m_launch = launch;
  emit launchChanged();
}

void Selection::select(Target target) {
  if (target == m_selected) return;
  m_selected = std::move(target);
  emit selectedChanged();
}

void Selection::hover(Target target) {
  if (target == m_hovered) return;
  m_hovered = std::move(target);
  emit hoveredChanged();
}

}  // namespace gridlens::gui
