#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/languages/cudalink/term.hpp"
#include "core/model/plan.hpp"

// CUDAFunctionLoad's arguments, and how values become bytes. All of these throw an Error with no place.

namespace gridlens::cudalink {

/// One entry of CUDAFunctionLoad's list of argument types.
struct ArgumentSpec {
  enum class Kind { Number, List, SharedMemory };
  Kind kind = Kind::Number;
  ElementType type;  // A complex number is Scalar::Other.
  std::optional<std::int64_t> rank;
  Role role = Role::None;
  std::string text;  // As written.
};

/// CUDA source, and the macros that CUDALink compiles it with.
struct KernelSource {
  Text text;
  std::string path;  // Empty for a string.
  bool isSingle = false;
  std::vector<std::pair<std::string, std::string>> defines;
  std::vector<std::string> includeFolders;
};

/// A call of CUDAFunctionLoad.
struct Load {
  KernelSource source;
  std::string kernel;
  std::vector<ArgumentSpec> specs;
  std::vector<std::uint64_t> block;  // As many axes as were written.
  std::vector<Span> spans;           // Of the arguments before the options.
  int line = 0;
};

/// `snippet` is the file that source files lie beside.
Load readLoad(const Call& call, const std::string& snippet);

/// `_Integer`, `Real`, "Float", "Integer32[2]"; nothing for what is no type.
std::optional<ElementType> typeNamed(const Term& name, bool isSingle);

/// A positive integer, or a list of one to three. `what` names it in an error.
std::vector<std::uint64_t> sizesOf(const Term& term, std::string_view what);

/// Stores a number, or a rectangular list of them in flat order. Returns the end.
std::byte* storeNumbers(const Term& term, const ElementType& type, std::byte* to);
/// The reverse, for a whole array. Null contents are zeros.
Term loadNumbers(const Array& array, const SharedBytes& contents);

}  // namespace gridlens::cudalink
