#pragma once

#include <string>
#include <vector>

#include "core/grading/assignment.hpp"

namespace gridlens::grading {

bool isFolder(const std::string& path);
/// Those in it and below it, sorted. Other Python or Wolfram files may lie among them, and must not be run. Throws an
/// Error if the folder cannot be read.
std::vector<std::string> experimentsIn(const std::string& folder);

struct AnswerFile {
  std::string path;  // Of a folder, if that holds no answer.
  std::string student;
};

/// Each path is one student's file or folder. But a single folder holds one for each student, unless `areStudents`.
/// Throws an Error if a folder cannot be read.
std::vector<AnswerFile> findAnswers(const Assignment& assignment, const std::vector<std::string>& paths,
                                    bool areStudents);

}  // namespace gridlens::grading
