#pragma once

#include "core/grading/answer_code.hpp"

namespace gridlens::grading {

/// An ordinary source that runs an answer under one case of an assignment.
struct Submission {
  Source source;
  JoinedText lines;
};

/// The assignment by itself, with the constants of a case. Throws an Error for one that it does not have.
Source sourceForCase(const Assignment& assignment, std::string text, const CaseDirective& chosen);
/// Throws an Error at the first case whose constants the directives cannot take.
void requireSoundCases(const Assignment& assignment);

/// Throws Cancelled, or an Error in the lines of the answer or the assignment.
Submission submissionOf(const Assignment& assignment, const AnswerText& answer, const AnswerCode& code,
                        const CaseDirective& chosen, const std::stop_token& stop);

}  // namespace gridlens::grading
