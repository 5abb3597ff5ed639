#pragma once

#include <string>
#include <vector>

#include "core/languages/cuda/compiled.hpp"

namespace gridlens::cuda {

/// Everything that is planted has this in its name.
inline constexpr std::string_view kProbePrefix = "__gridlens_";

/// The name of a scalar in C++ and in directives. `Other` gives a byte.
const char* spellingOf(Scalar scalar);

/// Constants planted in the source that make the compiler tell the types of parameters and variables: see
/// resources/headers/probes.h. They change no line, and no column of a statement.
class Probes {
 public:
  Probes(const SourceFiles& sources, const Outline& outline);

  const TextEdits& editsOf(std::size_t file) const { return m_edits[file]; }

  /// Takes the probes out of the module and describes its kernels and variables. What no probe tells is described
  /// from its PTX name and size alone.
  void read(ptx::Module& module, Compiled& into) const;

 private:
  struct Site {
    std::vector<Declarator> declarators;  // A kernel's parameters, or one variable.
    std::optional<std::size_t> kernel;    // An index into the outline.
    bool inTemplate = false;
    bool inUserFile = false;
  };
  struct Reading;

  void plantInKernel(const SourceFiles& sources, const Outline& outline, std::size_t kernel);
  void plantInBody(const Code& code, const Declaration& function);
  void plantForVariables(const Code& code, const Declaration& owner, TokenRange declaration);
  void plant(const Code& code, std::size_t file, std::size_t after, Site site, const std::string& type,
             const std::string& value);
  static Kernel describeKernel(const ptx::Function& entry, const std::vector<Reading>& readings);
  static Array describeVariable(const ptx::Variable& variable, const std::vector<Reading>& readings);

  std::vector<Site> m_sites;
  std::vector<TextEdits> m_edits;
  Names m_mentioned;  // Every word of the user's code.
};

}  // namespace gridlens::cuda
