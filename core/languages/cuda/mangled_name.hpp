#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gridlens::cuda {

/// What a PTX name says about the C++ entity behind it.
struct SymbolName {
  std::string name;       // "tile"
  std::string qualified;  // "demo::fold<int, 4>". Anonymous namespaces are left out.
  std::string function;   // For a function's own variable, that function's PTX name.
  unsigned ordinal = 0;   // How many variables of the same name come before it in that function.
  std::optional<std::vector<std::string>> parameters;  // Of a function with C++ linkage: "float const*".
};

SymbolName readSymbolName(const std::string& ptxName);

/// "demo::fold" for "demo::fold<int, 4>".
std::string withoutTemplateArguments(const std::string& name);
/// Whether `written` names `qualified`, perhaps leaving out outer namespaces.
bool namesEntity(std::string_view written, std::string_view qualified);

}  // namespace gridlens::cuda
