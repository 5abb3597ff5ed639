#pragma once

#include <filesystem>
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
  std::string folder;  // The student's own, if one was handed in.
  std::string note;    // On how the file was chosen among several.
};

struct FoundAnswers {
  std::vector<AnswerFile> answers;
  std::vector<std::string> passedOver;  // The other files in the folder of a class.
};

/// Each path is one student's file or folder. But a single folder holds one for each student, unless `areStudents`.
/// Throws an Error if that cannot be read.
FoundAnswers findAnswers(const Assignment& assignment, const std::vector<std::string>& paths, bool areStudents);

/// A header, or a module of Python's without the exercise: what answers that share a folder may all use.
bool isSharedCode(const Assignment& assignment, const std::filesystem::path& file);

}  // namespace gridlens::grading
