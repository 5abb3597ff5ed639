#pragma once

#include <functional>
#include <stop_token>

#include "core/grading/joined_text.hpp"
#include "core/model/run.hpp"

namespace gridlens::grading {

enum class Purpose {
  Grade,    // Every case, and then feedback.
  Verdict,  // Up to the first case that fails.
  Trial,    // Of an empty answer or the solution, to try the assignment itself. It gives each case its stepsAllowed.
};

struct Marking {
  Purpose purpose = Purpose::Grade;
  RunOptions options;
  std::vector<std::uint64_t> stepsAllowed;  // For each case, from the trial. With none, or 0, that of `options`.
  /// Hears the grade so far after each step, so that what was earned outlives a crash.
  std::function<void(const AnswerGrade&)> listener;
};

/// Every case failed, with this as the cause.
AnswerGrade failedGrade(const Assignment& assignment, const std::string& file, const std::string& why);

/// The one judge of an answer, for the grader and for the window's banner. A case that it did not get to has failed,
/// and has no mistake. It runs the answer's host code in this process's confinement, if any. Throws Cancelled.
AnswerGrade mark(const Assignment& assignment, AnswerText answer, const Marking& marking,
                 const std::stop_token& stop = {});

}  // namespace gridlens::grading
