#pragma once

#include "core/grading/answer_code.hpp"

namespace gridlens::grading {

/// An ordinary source that runs an answer under one case of an assignment.
struct Submission {
  Source source;
  JoinedText lines;
};

/// Throws Cancelled, or an Error in the lines of the answer or the assignment.
Submission submissionOf(const Assignment& assignment, const AnswerText& answer, const AnswerCode& code,
                        const CaseDirective& chosen, const std::stop_token& stop);

}  // namespace gridlens::grading
