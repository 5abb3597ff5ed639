#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "core/directives/experiment.hpp"
#include "core/model/plan.hpp"

namespace gridlens::cuda {

struct Kernel {
  std::string name;  // "demo::fold<int, 4>"
  std::string entry;
  std::optional<std::vector<KernelParameter>> parameters;  // Unknown for an extern "C" kernel that Clang did not read.
  const syntax::Node* declaration = nullptr;               // In Compiled::tree, if it is the user's.
  bool isProbed = false;  // The compiler told the parameters' types, and not just their names.
};

/// Texts to take in place of local headers, by absolute path.
using HeaderTexts = std::map<std::string, std::string>;

/// What one compile gave.
struct Compiled {
  std::shared_ptr<const syntax::Tree> tree;
  std::shared_ptr<const ptx::Module> module;  // Null if the compile failed.
  int userFile = 1;
  std::vector<Kernel> kernels;         // In the order of the source.
  std::vector<std::string> instances;  // The entry of each template instance that was asked for.
  std::vector<Array> variables;
  std::vector<Diagnostic> diagnostics;
  /// The compiler's complaint about each template instance; empty for none.
  std::vector<std::string> instanceErrors;
};

/// Compiles with NVRTC, or finds the result of an earlier call with the same texts and options. `instances` are
/// kernel templates with their arguments. Throws Cancelled, or an Error if the worker fails.
std::shared_ptr<const Compiled> compile(const Source& source, const std::vector<std::string>& instances,
                                        const std::stop_token& stop, const HeaderTexts& headers = {});

}  // namespace gridlens::cuda
