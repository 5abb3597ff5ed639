#pragma once

#include "core/grading/case_run.hpp"

namespace gridlens::grading {

struct SmallestFailure {
  std::string size;  // "width = 1, height = 2"
  std::string message;
};

/// Shrinks one size after another for as long as the same kind of error stays. Nothing where there is no size to
/// change, or where the error belongs to the case's own. Throws Cancelled.
std::optional<SmallestFailure> smallestFailureOf(const Assignment& assignment, const AnswerText& answer,
                                                 const AnswerCode& code, const CaseDirective& chosen,
                                                 const CaseRun& failed, const std::stop_token& stop);

}  // namespace gridlens::grading
