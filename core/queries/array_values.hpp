#pragma once

#include <limits>
#include <stop_token>

#include "core/engine/checks/observer.hpp"
#include "core/model/run.hpp"

namespace gridlens {

/// What an array holds at one time.
struct ArrayValues {
  SharedBytes contents;  // Null if no element has a value.
  SharedBytes defined;   // A byte an element, nonzero where it has a value. Null if all have one.

  const std::byte* at(std::int64_t element, const ElementType& type) const {
    if (!contents || (defined && defined->data()[element] == std::byte{0})) return nullptr;
    return contents->data() + element * type.bytes;
  }
};

/// The least and the greatest of some finite values.
struct ValueRange {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  const std::byte* lowest = nullptr;
  const std::byte* highest = nullptr;

  bool empty() const { return lowest == nullptr; }
  /// `value` may be null.
  void include(const ElementType& type, const std::byte* value);
};

/// Follows the writes to one array during a replay, since a run keeps only the last state of global memory.
class ValueFollower {
 public:
  ValueFollower(const Array& array, const ArrayValues& start);

  void follow(const WarpAccess& write);
  /// They go on changing with the writes.
  ArrayValues values() const { return {m_contents, m_defined}; }

 private:
  std::uint32_t m_elementBytes;
  std::shared_ptr<Bytes> m_contents;
  std::shared_ptr<Bytes> m_defined;
};

/// A byte for each element of uninitialized memory: nonzero where host code or its launches have written. `state` may
/// be null.
std::shared_ptr<Bytes> writtenIn(const Resumption* state, const Array& array, std::size_t index);

/// What an array holds when a launch starts. It costs a replay if an earlier launch writes it. Throws Error or
/// Cancelled.
ArrayValues valuesBefore(const Run& run, std::size_t launch, std::size_t array, const std::stop_token& stop);
ArrayValues valuesAfterRun(const Run& run, std::size_t array);
/// Whether one of the launches [first, end) writes an array of global memory.
bool isWrittenIn(const Run& run, std::size_t first, std::size_t end, std::size_t array);

}  // namespace gridlens
