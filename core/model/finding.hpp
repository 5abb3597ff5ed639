#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/dim3.hpp"
#include "core/base/error.hpp"

namespace gridlens {

enum class FindingKind {
  OutOfBounds,
  InvalidPointer,
  Misaligned,
  Race,
  RedundantWrite,
  Unwritten,
  UninitializedRead,
  InputWritten,
  BarrierDivergence,
  InvalidLaunch,
  Assert,
  StepLimit,
  WrongResult,
  TruncatedGrid,
  TypeMismatch,
  MissedGoal,
  UndefinedValue,
  RowOverrun,
  SuspectCall,
  Leak,
  HostFailed,
  NothingLaunched,
};
inline constexpr int kFindingKinds = static_cast<int>(FindingKind::NothingLaunched) + 1;

/// In their order.
std::vector<FindingKind> findingKinds(const std::vector<FindingKind>& except = {});

enum class AccessKind : std::uint8_t { Read, Write, Atomic };

const char* toString(FindingKind kind);  // "out-of-bounds"
const char* toString(AccessKind kind);   // "read"
std::optional<FindingKind> findingKindNamed(std::string_view name);

/// A thread of a launch, by the linear numbers of Dim3::linear.
struct ThreadId {
  std::uint64_t block = 0;
  std::uint32_t thread = 0;

  auto operator<=>(const ThreadId&) const = default;
};

/// The second party to a race, or a thread at the other barrier.
struct OtherSide {
  ThreadId thread;
  int line = 0;
  std::optional<AccessKind> access;
};

/// Distinct elements, as flat indices in the array's own element type.
struct ElementRange {
  std::uint64_t count = 0;
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  bool countIsLowerBound = false;  // They were too many and too scattered to count.
  /// Which they are, by element - lowest. Null if there are no gaps; may be null for elements outside their array.
  std::shared_ptr<const std::vector<bool>> members;

  bool contains(std::int64_t element) const {
    return element >= lowest && element <= highest && (!members || (*members)[element - lowest]);
  }
};

/// A file of the user's other than the one that was run: a module that it imports, or a cell of a notebook.
struct OtherFile {
  std::string name;
  std::string text;
};

/// One mistake, however many threads made it. What makes no sense for a kind stays empty.
struct Finding {
  FindingKind kind = FindingKind::OutOfBounds;
  Severity severity = Severity::Error;
  std::optional<std::size_t> launch;
  std::optional<AccessKind> access;
  std::optional<std::size_t> array;  // An index into LaunchPlan::arrays; empty for "(local)" and "(heap)".
  std::string buffer;
  int line = 0;
  std::optional<ElementRange> elements;
  std::optional<ThreadId> first;  // The lowest thread at the lowest element, or the one that asserted or hung.
  std::optional<OtherSide> other;
  std::string message;
  std::string hint;
  /// What gridlens made up, if the finding may come from that and not from the kernel: "the block of 256 threads".
  std::string guess;
  bool isOnlyAsWritten = false;  // The optimised code does not show it.
  std::string variable;          // The thread's own variable, or the member of a struct, that was never set.
  /// For a row-overrun: the elements in one row of the axis that was left, and the subscript of `first` on that axis.
  std::uint64_t rowLength = 0;
  std::int64_t column = 0;
  std::shared_ptr<const OtherFile> file;  // Where its lines are, if not in the plan's file.

  /// The message, and with it the guess that the finding rests on.
  std::string statement() const;
};

/// Two findings are the same finding if their keys are equal. A run has one finding for each key.
struct FindingKey {
  std::optional<std::size_t> launch;
  FindingKind kind = FindingKind::OutOfBounds;
  std::string buffer;
  std::optional<AccessKind> access;
  int line = 0;

  /// For comparing launches of one kernel.
  FindingKey inAnyLaunch() const;
  /// For comparing code whose lines have moved. The lines decide which side of a race is named, so that goes too.
  FindingKey onAnyLine() const;

  auto operator<=>(const FindingKey&) const = default;
};

FindingKey keyOf(const Finding& finding);

}  // namespace gridlens
