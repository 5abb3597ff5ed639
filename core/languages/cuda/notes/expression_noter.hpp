#pragma once

#include <functional>
#include <map>

#include "core/languages/cuda/notes/notes.hpp"
#include "core/languages/cuda/outline.hpp"

namespace gridlens::cuda {

/// The notes of one file, and the text that plants them.
class NoteList {
 public:
  NoteList(const Code& code, bool isOwnFile, std::vector<Note>& notes)
      : m_code(code), m_isOwnFile(isOwnFile), m_notes(notes) {}

  /// Wraps the tokens in a note and returns its number. Inner notes are added before outer ones.
  std::size_t add(TokenRange range, Note note, bool asTruth = false);
  Note& operator[](std::size_t number) { return m_notes[number]; }

  TextEdits edits() const;

 private:
  const Code& m_code;
  bool m_isOwnFile;
  std::vector<Note>& m_notes;                       // Of all files.
  std::map<std::size_t, std::string> m_insertions;  // By offset.
};

/// What is known of the function that an expression stands in.
struct FunctionContext {
  std::string name;
  Names variables;
  Names reals;  // Variables of floating types: their values are data, not indices.
  /// For each device function of the file, the names of its parameters; empty for one that is not taken by value.
  const std::map<std::string, std::vector<std::string>, std::less<>>* callees = nullptr;
  std::function<void(TokenRange)> noteLambdaBody;
};

/// Plants notes in expressions. Only what is certainly used as a value is wrapped, since a note yields a copy.
class ExpressionNoter {
 public:
  ExpressionNoter(const Code& code, NoteList& notes, const FunctionContext& function)
      : m_code(code), m_notes(notes), m_function(function) {}

  /// Notes the subscripts, dereferences, assignments and arguments within an expression.
  void search(TokenRange range);
  /// Notes the expression as the new value of a variable or, with "return", of the function.
  void define(TokenRange range, std::string_view variable, bool mayBePointer);
  /// Notes a condition, part by part.
  void guard(TokenRange range, Note note);

 private:
  /// A unary expression, as far as its postfix operators go.
  struct Term {
    std::size_t end = 0;
    std::optional<std::size_t> inner;
    std::string variable;
  };

  std::size_t formula(TokenRange range, std::string variable = {}, bool asTruth = false);
  void addParts(TokenRange range, std::vector<Note::Part>& parts);
  std::size_t addTerm(TokenRange rest, std::vector<Note::Part>& parts);
  std::size_t addOperand(std::size_t begin, const Term& term);
  void searchOne(TokenRange range);
  bool searchStep(TokenRange range);
  void searchArguments(std::string_view callee, TokenRange list);
  Term readTerm(TokenRange rest);
  Term readPostfixes(std::size_t begin, Term term, std::size_t end);
  std::size_t readLambda(std::size_t at, std::size_t end);

  std::size_t afterName(std::size_t at) const;
  std::optional<std::size_t> afterCast(std::size_t at) const;
  std::optional<std::size_t> findOutside(TokenRange range, std::string_view words) const;
  std::vector<TokenRange> splitAt(TokenRange range, std::string_view words) const;
  TokenRange withoutParentheses(TokenRange range) const;
  std::string variableAt(TokenRange range) const;

  const Code& m_code;
  NoteList& m_notes;
  const FunctionContext& m_function;
};

}  // namespace gridlens::cuda
