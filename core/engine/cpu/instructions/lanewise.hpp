#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "core/engine/cpu/op.hpp"

namespace gridlens::cpu::instructions {

/// What fills a lane that holds a T.
template <class T>
using Lane =
    std::conditional_t<sizeof(T) >= 4, T, std::conditional_t<std::is_signed_v<T>, std::int32_t, std::uint32_t>>;

/// Packs an operation's options into Op::immediate.
template <class Options>
std::uint64_t toImmediate(const Options& options) {
  static_assert(std::is_trivially_copyable_v<Options> && sizeof(Options) <= sizeof(std::uint64_t));
  std::uint64_t immediate = 0;
  std::memcpy(&immediate, &options, sizeof(Options));
  return immediate;
}

template <class Options>
Options optionsOf(const Op& op) {
  Options options;
  std::memcpy(static_cast<void*>(&options), &op.immediate, sizeof(Options));
  return options;
}

inline void writePredicate(const Context& context, Slot slot, LaneMask value, LaneMask lanes) {
  LaneMask& predicate = *context.at<LaneMask>(slot);
  predicate = (predicate & ~lanes) | (value & lanes);
}

namespace detail {

/// One parameter of a scalar operation, for every lane.
template <class T>
struct Argument {
  Argument(const Op& op, const Context& context, std::size_t slot) : lanes(context.at<std::byte>(op.slots[slot])) {}
  T operator[](unsigned lane) const {
    Lane<T> value;  // Copied, because registers are untyped.
    std::memcpy(&value, lanes + lane * sizeof(value), sizeof(value));
    return static_cast<T>(value);
  }
  const std::byte* lanes;
};

template <>
struct Argument<bool> {
  Argument(const Op& op, const Context& context, std::size_t slot) : lanes(*context.at<LaneMask>(op.slots[slot])) {}
  bool operator[](unsigned lane) const { return (lanes >> lane & 1) != 0; }
  LaneMask lanes;
};

template <class Options>
  requires std::is_class_v<Options>
struct Argument<Options> {
  Argument(const Op& op, const Context&, std::size_t) : options(optionsOf<Options>(op)) {}
  Options operator[](unsigned) const { return options; }
  Options options;
};

template <auto operation, class Result, class... Arguments>
void forLanes(const Op& op, const Context& context, LaneMask lanes, const Arguments... arguments) {
  if constexpr (std::is_same_v<Result, bool>) {
    LaneMask results = 0;
    for (unsigned lane : EachLane{lanes}) results |= LaneMask{operation(arguments[lane]...)} << lane;
    writePredicate(context, op.slots[0], results, lanes);
  } else {
    auto* results = context.at<std::byte>(op.slots[0]);
    for (unsigned lane : EachLane{lanes}) {
      const Lane<Result> result = operation(arguments[lane]...);
      std::memcpy(results + lane * sizeof(result), &result, sizeof(result));
    }
  }
}

template <auto operation, class Result, class... Parameters>
void run(Result (*)(Parameters...), const Op& op, const Context& context, LaneMask lanes) {
  constexpr std::size_t kFirstSource = (std::is_class_v<Parameters> || ...) ? 0 : 1;
  [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
    forLanes<operation, Result>(op, context, lanes, Argument<Parameters>(op, context, kFirstSource + kIndex)...);
  }(std::index_sequence_for<Parameters...>());
}

}  // namespace detail

/// The handler that applies a scalar function to each lane. The function's signature gives the layout of the result
/// and the sources: `bool` is a predicate, and a struct in first place receives the options in Op::immediate.
template <auto operation>
void lanewise(const Op& op, const Context& context, LaneMask lanes) {
  detail::run<operation>(operation, op, context, lanes);
}

}  // namespace gridlens::cpu::instructions
