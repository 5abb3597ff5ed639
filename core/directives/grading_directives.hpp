#pragma once

#include <string>
#include <vector>

#include "core/directives/directive_line.hpp"
#include "core/model/finding.hpp"

// The directives that make an experiment an assignment. Only grading reads them. docs/grading.md describes them.

namespace gridlens {

class Parser;

/// `case "an overhang" 3: n = 53, sectors <= 4`
struct CaseDirective : DirectiveLine {
  struct Constant {
    std::string name;
    std::string value;
  };

  std::string name;
  double points = 1;
  bool isHidden = false;
  std::vector<Constant> constants;
  std::vector<std::string> goals;      // As written: "sectors <= 4".
  std::vector<std::string> arguments;  // For host code.
};

/// `exercise transpose, launch`
struct ExerciseDirective : DirectiveLine {
  std::vector<std::string> names;
};

/// `forbid leak`
struct ForbidDirective : DirectiveLine {
  FindingKind kind = FindingKind::Leak;
};

/// `begin hidden` or `end hidden`
struct HidingDirective : DirectiveLine {
  bool begins = true;
};

struct GradingDirectives {
  std::vector<CaseDirective> cases;
  std::vector<ExerciseDirective> exercises;
  std::vector<ForbidDirective> forbidden;
  std::vector<HidingDirective> hidings;
};

// Both throw ExpressionError.

/// False, with nothing taken, if the parser stands before another kind of directive.
bool readGradingDirective(Parser& parser, const DirectiveLine& line, GradingDirectives& into);
/// "out-of-bounds"
FindingKind readFindingKind(Parser& parser);

}  // namespace gridlens
