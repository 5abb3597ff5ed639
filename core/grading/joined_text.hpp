#pragma once

#include <string>
#include <vector>

#include "core/grading/assignment.hpp"
#include "core/model/grade.hpp"

namespace gridlens::grading {

/// What is put before a name of the answer's that the assignment uses for something else.
inline constexpr std::string_view kOwnPrefix = "answers_own_";

/// A student's file.
struct AnswerText {
  std::string file;
  std::string text;  // With LF for each line's end.
};

/// Lines of the assignment and of an answer in one text, which remembers where each came from.
class JoinedText {
 public:
  enum class From { Nowhere, Assignment, Answer };

  /// Both must outlive it.
  JoinedText(const Assignment& assignment, const AnswerText& answer) : m_assignment(&assignment), m_answer(&answer) {}

  /// Whole lines, of which the first has this number where they come from.
  void add(std::string_view lines, From from, int firstLine = 1);
  const std::string& text() const { return m_text; }
  int lines() const { return static_cast<int>(m_origins.size()); }

  /// The mistake with its file, its line and the lines in its words as the student and the teacher know them.
  Mistake placed(Mistake mistake) const;
  /// The same for an error of this text.
  Error placed(const Error& error) const;
  std::string reworded(std::string_view words) const;

 private:
  struct Origin {
    From from = From::Nowhere;
    int line = 0;
  };

  /// A line of the assignment that the answer has a copy of is named by that copy, which the student has open.
  Origin originOf(int line) const;

  const Assignment* m_assignment;
  const AnswerText* m_answer;
  std::string m_text;
  std::vector<Origin> m_origins;
};

}  // namespace gridlens::grading
