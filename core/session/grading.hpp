#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/model/grade.hpp"
#include "core/session/batch.hpp"

namespace gridlens::session {

enum class GradeFormat { Table, Json, Gradescope, Junit, Csv };

struct GradeRequest {
  GradeFormat format = GradeFormat::Table;
  std::string feedbackFolder;  // Gets a page for each student.
  std::string studentCopy;     // Gets the assignment without its hidden lines.
  bool hasSeed = false;        // If not, one is drawn.
};

/// What `gridlens grade` says. Throws an Error if the assignment is unusable, or if nothing can be confined or written.
Answer grade(const Source& assignment, const std::vector<std::string>& answers, const RunOptions& options,
             const GradeRequest& request, const Batch& batch, TextStyle style, const Progress& progress);
/// The child's side of that.
void gradeOne(const Batch& batch, const Source& flags, const RunOptions& options, const Tell& tell);

/// For the user's own text, so it is not confined: the first case that `grade` would fail. Throws Error or Cancelled.
std::optional<CaseGrade> firstFailedCase(const Source& assignment, const Source& answer, const RunOptions& options,
                                         const std::stop_token& stop);
/// Whether the text has `case` lines.
bool isAssignment(std::string_view text);
/// Throws Error.
std::string studentCopyOf(std::string_view assignment);

}  // namespace gridlens::session
