#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/languages/cuda/source_files.hpp"

namespace gridlens::cuda {

/// A declaration at the scope of a namespace or class, as far as brackets and keywords tell.
struct Declaration {
  enum class Kind {
    Kernel,
    DeviceFunction,
    DeviceVariable,
    Host,      // A function or variable that device code cannot use.
    Neutral,   // A type, a constant or a constexpr function: either side may use it.
    Verbatim,  // Anything else, left for the compiler to judge.
  };
  Kind kind = Kind::Verbatim;
  std::size_t file = 0;  // An index into SourceFiles::files.
  TokenRange tokens;
  std::string scope;               // "demo::detail::"
  std::vector<std::string> names;  // A function has one. For the rest there may be too many, never too few.
  std::optional<TokenRange> templateParameters;
  std::optional<TokenRange> parameters;
  std::optional<TokenRange> body;    // A function's, inside its braces.
  std::vector<Declaration> members;  // A class's.
  int line = 0;

  std::string qualifiedName() const { return scope + (names.empty() ? "" : names.front()); }
  bool isTemplate() const { return templateParameters && !templateParameters->empty(); }
};

using Outline = std::vector<Declaration>;

/// Never fails: what is malformed is the compiler's to report.
Outline outlineOf(const SourceFiles& sources);

/// Every declaration of the outline and, at any depth, their members.
std::vector<const Declaration*> flatten(const Outline& outline);

/// A function's parameters; none for `(void)`.
std::vector<Declarator> parametersOf(const SourceFiles& sources, const Declaration& function);

}  // namespace gridlens::cuda
