#pragma once

#include <QString>
#include <string_view>
#include <vector>

#include "core/model/run.hpp"

namespace gridlens::gui {

/// The comment that opens a file, up to its first directive.
struct Introduction {
  QString title;        // Its first line.
  QString explanation;  // The others; an empty comment line starts a paragraph.
  int lines = 0;        // With the blank lines after it.

  bool setsTask() const { return explanation.contains("Task:"); }
};

Introduction introductionOf(std::string_view text);

bool hasExpectations(const LaunchPlan& plan);

/// An entry of the Examples menu.
struct Example {
  QString name;  // The file's.
  QString title;
  std::string_view text;  // Of a lesson, with the hidden lines by which it is graded.
  int lesson = 0;         // Counts from 1; 0 for a working example.
};

/// The working examples, then the lessons.
const std::vector<Example>& examples();

}  // namespace gridlens::gui
