#pragma once

#include <cstdint>

#include "core/engine/cpu/decoder.hpp"

namespace gridlens::cpu::instructions {

/// A comparison, as the set of outcomes for which it holds.
struct Relation {
  enum Outcome : std::uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };
  std::uint8_t outcomes = 0;

  template <class T>
  bool holds(T a, T b) const {
    const unsigned ordered = (a < b) * kLess + (a == b) * kEqual + (a > b) * kGreater;
    return (outcomes & (ordered == 0 ? unsigned{kUnordered} : ordered)) != 0;
  }
};

/// Takes .eq, .ltu or one of their kin. Refuses if there is none.
Relation takeRelation(Decoder& decoder);

}  // namespace gridlens::cpu::instructions
