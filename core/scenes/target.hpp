#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/model/finding.hpp"

namespace gridlens::scenes {

struct ElementId {
  std::string buffer;
  std::int64_t index = 0;  // Flat; may lie outside the buffer.

  bool operator==(const ElementId&) const = default;
};

/// What the user points at, within the current launch. Parts combine: an element of a shared array comes with its
/// block, and a finding gives its element, its first thread and its line.
struct Target {
  std::optional<ElementId> element;
  std::optional<std::uint64_t> block;   // By Dim3::linear.
  std::optional<std::uint32_t> thread;  // Within `block`.
  int line = 0;                         // In the user's file; 0 for none.

  static Target ofElement(std::string buffer, std::int64_t index) { return {ElementId{std::move(buffer), index}}; }
  static Target ofThread(ThreadId id) { return {std::nullopt, id.block, id.thread}; }
  static Target ofBlock(std::uint64_t block) { return {std::nullopt, block}; }
  static Target ofLine(int line) { return {std::nullopt, std::nullopt, std::nullopt, line}; }

  bool operator==(const Target&) const = default;
  bool empty() const { return *this == Target{}; }
  bool isOnlyLine() const { return line != 0 && !element && !block; }
  std::optional<ThreadId> threadId() const {
    return block && thread ? std::optional(ThreadId{*block, *thread}) : std::nullopt;
  }
};

}  // namespace gridlens::scenes
