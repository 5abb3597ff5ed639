#pragma once

#include <memory>
#include <set>
#include <stop_token>

#include "core/compiler/syntax_tree.hpp"
#include "core/directives/directives.hpp"
#include "core/model/source.hpp"

namespace gridlens::grading {

using NameSet = std::set<std::string, std::less<>>;

/// The teacher's file, read.
struct Assignment {
  Source source;  // With LF for each line's end.
  Language language = Language::Cuda;
  Directives directives;
  std::vector<CaseDirective> cases;  // At least one.
  std::vector<Span> hidden;          // Whole lines, with the directives around them.
  /// Of the text with spaces for its directives, so that its offsets are the text's.
  std::shared_ptr<const syntax::Tree> tree;
  bool hasHostCode = false;  // That makes the launches, and no directive.

  NameSet functions;  // What an answer gives.
  bool takesLaunch = false;

  bool isPython() const { return traitsOf(language).isPython; }
  bool isHidden(std::size_t offset) const;
  /// Whether hidden lines complete the exercise, so that the file as it is must pass.
  bool hasSolution() const;
  bool givesHostCode() const;
  /// The definitions and declarations of `functions`.
  std::vector<const syntax::Node*> exerciseNodes() const;
  /// Whether it launches a kernel that the assignment keeps for itself, such as a reference.
  bool keepsKernel(std::string_view launched) const;
};

/// Throws Cancelled, or an Error that says why it is no assignment.
Assignment readAssignment(Source source, const std::stop_token& stop = {});

/// "fold" for "demo::fold<int, 4>".
std::string plainNameOf(std::string_view kernel);
/// The same length, with a space for each character of a directive.
std::string withSpacesForDirectives(std::string_view text, Language language);

}  // namespace gridlens::grading
