#pragma once

#include <QString>
#include <vector>

#include "app/gui/document/lesson.hpp"

namespace gridlens::gui {

/// A part of the Examples menu.
struct ExampleGroup {
  QString topic;
  std::vector<const Example*> entries;  // In the order in which they were given.
};

/// What the window opens on.
const Example& firstScreen();

/// All but the first screen, each in one group. A file that no topic knows goes into a last group.
std::vector<ExampleGroup> groupedByTopic(const std::vector<Example>& all);

}  // namespace gridlens::gui
