#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/languages/cuda/value_taps/value_taps.hpp"

namespace gridlens::explaining {

/// A value as a tap reports it.
struct TappedValue {
  /// TapKind in resources/headers/value_taps.h.
  enum class Kind { Signed, Unsigned, Truth, Real, Address };
  Kind kind = Kind::Signed;
  std::uint32_t bytes = 0;  // Of the value or, for an address, of what it points to.
  std::uint64_t bits = 0;   // Extended to 64; a real is a double.

  bool isAddress() const { return kind == Kind::Address; }
};

struct Evaluation;
using EvaluationPtr = std::shared_ptr<const Evaluation>;

/// One thread's evaluation of one tap, with the evaluations that led to it.
struct Evaluation {
  const cuda::ValueTap* tap = nullptr;
  TappedValue value;                 // After a step, the variable's new value.
  std::vector<EvaluationPtr> parts;  // One for each of the tap's; null for text, and for what && or ?: passed over.
  EvaluationPtr base;                // Of a subscript.
  EvaluationPtr origin;              // Where an operand's value came from, or what a step started from, if known.
  std::uint64_t repeats = 1;         // Equal steps in a row.
  int depth = 0;

  bool is(cuda::ValueTap::Kind kind) const { return tap->kind == kind; }
  /// What a step adds or takes away each time.
  std::uint64_t amount() const { return parts.empty() ? 1 : parts.front()->value.bits; }
};

}  // namespace gridlens::explaining
