#pragma once

#include <span>
#include <string_view>

#include "core/engine/checks/lane_offsets.hpp"
#include "core/engine/cpu/op.hpp"

/// The vector code of the executor, for the best instruction set that this processor has.
namespace gridlens::cpu::simd {

struct Row {
  std::string_view mnemonics;  // Separated by spaces, and without .rn.
  /// A letter for the result and each source: i and l are integers of 32 and 64 bits, f and d floats, p a predicate,
  /// and c a constant shift within the type's width, which goes in Op::immediate.
  std::string_view operands;
  Handler handler;
};

/// The commonest forms of arithmetic. They give the same bits as the families in cpu/instructions.
std::span<const Row> arithmetic();
/// The handler of a mnemonic that every processor has a row for.
Handler handlerOf(std::string_view mnemonic);

/// How the addresses of a warp lie about its first lane's. It holds for any displacement added to them all.
struct AddressShape {
  LaneOffsets offsets;
  bool isRegular = false;  // All are within 2 GiB of the first, and apart by multiples of the access's size.
};

struct Addressing {
  /// `bytes` is the size of each lane's access.
  void (*measure)(const std::uint64_t* addresses, LaneMask lanes, std::uint32_t bytes, AddressShape& shape);
  void (*load32)(std::uint32_t* values, const std::byte* data, const LaneOffsets& offsets, LaneMask lanes);
  void (*store32)(const std::uint32_t* values, std::byte* data, const LaneOffsets& offsets, LaneMask lanes);
};
Addressing addressing();
inline const Addressing kAddressing = addressing();

/// For the row checks, on all lanes of a warp.
struct ColumnSums {
  void (*fill)(std::int64_t* firm, std::int64_t* loose, std::int64_t first);
  void (*addScaled)(std::int64_t* sums, const std::int32_t* values, std::int32_t scale);
  /// Whether each lane's two parts add up to at least 0, and to less than `end`.
  bool (*areAllBelow)(const std::int64_t* firm, const std::int64_t* loose, std::int64_t end);
};
ColumnSums columnSums();
inline const ColumnSums kColumnSums = columnSums();

}  // namespace gridlens::cpu::simd
