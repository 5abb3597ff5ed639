#pragma once

#include <array>
#include <string_view>

#include "core/languages/cuda/compiled.hpp"
#include "core/languages/cuda/index_bounds.hpp"
#include "core/languages/cuda/outline.hpp"

namespace gridlens::cuda {

/// How a kernel uses a pointer parameter.
struct PointerUse {
  bool mayBeWritten = true;
  bool isFilled = false;       // Never read, and it seems that each thread stores the element it stands on.
  bool hasRows = false;        // A subscript multiplies two variables.
  std::uint64_t channels = 1;  // A subscript has a small constant factor, as in `rgb[3 * pixel + 1]`.
};

/// What a kernel's code suggests about the launch that it expects.
class KernelTraits {
 public:
  KernelTraits(const SourceFiles& sources, const Outline& outline, const Compiled& compiled, const Kernel& kernel,
               const SourceConstants& constants);

  int axes = 1;
  bool usesThreads = false;
  bool usesBlocks = false;
  std::uint64_t maxThreads = 1024;
  std::vector<const Array*> sharedArrays;
  IndexBounds bounds;

  PointerUse useOf(std::string_view pointer) const;
  bool mentions(std::string_view name) const { return m_code->has(m_body, name); }
  /// Whether an `if` compares something with it.
  bool guardsWith(std::string_view name) const;
  /// What blockIdx.x is multiplied by, if that is one token: `TILE`, `columns`.
  std::string_view blockFactor() const;
  /// R, where a loop `j < tile; j += R` lets each thread stand for several rows of a tile.
  std::optional<std::uint64_t> rowStep(std::uint64_t tile) const;
  /// The value of an integer literal, or of a constant that is defined as one.
  std::optional<std::uint64_t> numberOf(std::string_view word) const;

 private:
  void readInstructions(const Compiled& compiled, const ptx::Function& function, Names& seen);
  std::vector<TokenRange> conditions() const;
  bool onlyGuardsEdges() const;
  std::uint64_t channelsOf(TokenRange index, bool followsVariables) const;

  const Code* m_code;
  TokenRange m_body;
  const SourceConstants* m_constants;
};

}  // namespace gridlens::cuda
