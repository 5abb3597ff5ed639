#pragma once

#include <string>

#include "core/model/run.hpp"
#include "core/model/source.hpp"

namespace gridlens::session {

/// Writes a notebook for each lesson, and says what it did. One that is there may hold a student's work, so it stays.
/// Throws Error.
std::string writeLessonNotebooks(const std::string& folder);

struct LessonVerdict {
  bool isSolved = false;
  std::string reason;  // Only where the run itself does not show it.
};

/// Holds a run of `answer` to the lesson's own sizes and goals too. Lessons count from 1. Throws Error.
LessonVerdict judgeLesson(int lesson, const Source& answer, const Run& run);

}  // namespace gridlens::session
