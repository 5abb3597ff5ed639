#pragma once

#include <array>
#include <string>

#include "core/compiler/syntax_tree.hpp"

namespace gridlens::syntax {

/// "(Binary + (Name i) (Literal 1))", with each role before its node.
inline std::string outlineText(const Node& node) {
  static constexpr std::array kKinds{"Namespace",
                                     "Record",
                                     "Enum",
                                     "Enumerator",
                                     "Alias",
                                     "Function",
                                     "TemplateParameter",
                                     "Parameter",
                                     "Variable",
                                     "Field",
                                     "OtherDeclaration",
                                     "Block",
                                     "Declarations",
                                     "If",
                                     "Loop",
                                     "Switch",
                                     "Jump",
                                     "OtherStatement",
                                     "Literal",
                                     "Name",
                                     "Member",
                                     "Subscript",
                                     "Call",
                                     "Launch",
                                     "Prefix",
                                     "Postfix",
                                     "Binary",
                                     "Assignment",
                                     "Conditional",
                                     "Cast",
                                     "Parentheses",
                                     "List",
                                     "Lambda",
                                     "Keyword",
                                     "Sizeof",
                                     "Unknown"};
  static constexpr std::array kRoles{
      "", "init:", "if:", "step:", "body:", "else:", "=", "grid:", "block:", "bytes:", "@"};
  std::string text = std::string(kRoles.at(static_cast<int>(node.role))) + '(' + kKinds.at(static_cast<int>(node.kind));
  if (!node.name.empty()) text += ' ' + node.name;
  for (const Node* child : node.children) text += ' ' + outlineText(*child);
  return text + ')';
}

}  // namespace gridlens::syntax
