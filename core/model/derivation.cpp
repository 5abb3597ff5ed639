#include "core/model/derivation.hpp"

#include "core/base/words.hpp"

namespace gridlens {
namespace {

/// Leaves out a step that would repeat its neighbour.
std::string clauseOf(const Derivation& step) {
  const bool valuesTell = step.values != step.formula && step.values != step.result;
  switch (step.kind) {
    case Derivation::Kind::Test: return step.formula + " is " + step.result + (valuesTell ? ": " + step.values : "");
    case Derivation::Kind::Mask:
      return "mask=" + step.formula + " is " + step.result + " for all of this thread's part of the tile";
    case Derivation::Kind::Number: break;
  }
  std::string text = step.name;
  appendListed(text, step.formula, " = ");
  if (valuesTell) appendListed(text, step.values, " = ");
  if (step.result != step.formula) appendListed(text, step.result, " = ");
  return step.wrapsTo ? text + ", which a 32-bit address wraps round to " + std::to_string(*step.wrapsTo) : text;
}

}  // namespace

std::vector<std::string> clausesOf(const Derivation& derivation) {
  std::vector<const Derivation*> steps{&derivation};  // The nearest variables first.
  for (std::size_t at = 0; at < steps.size(); ++at)
    for (const Derivation& variable : steps[at]->variables) steps.push_back(&variable);

  std::vector<std::string> clauses{clauseOf(derivation)};
  for (std::size_t at = 1; at < steps.size(); ++at) {
    const bool closesList = at > 1 && at + 1 == steps.size();
    if (!closesList) clauses.back() += ',';
    clauses.push_back((at == 1 ? "where " : closesList ? "and " : "") + clauseOf(*steps[at]));
  }
  return clauses;
}

std::string toString(const Derivation& derivation) { return joined(clausesOf(derivation), " "); }

}  // namespace gridlens
