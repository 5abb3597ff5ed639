#pragma once

#include "core/grading/answer_code.hpp"

namespace gridlens::grading {

/// Where the launch is the exercise: the answer's launch lines, written so that they mean among the assignment's
/// directives what they mean among the answer's own constants. `code` is both files' code with no directive, and
/// `flags` has the case's settings. Throws an Error in the lines of the answer.
std::vector<AnswerCode::Line> launchesOf(const Assignment& assignment, const AnswerText& answer, JoinedText code,
                                         const Source& flags);

}  // namespace gridlens::grading
