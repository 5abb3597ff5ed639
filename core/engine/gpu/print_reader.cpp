#include "core/engine/gpu/print_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "core/base/integers.hpp"
#include "core/base/limits.hpp"
#include "core/engine/cpu/runtime/printf_format.hpp"

namespace gridlens::gpu {
namespace {

struct Call {
  PrintPiece head;
  std::optional<std::span<const std::byte>> arguments;
  std::map<std::uint64_t, std::string_view> strings;  // By their pointers; the format too.
};

/// By block and then in the order in which they were made.
std::map<std::pair<std::uint64_t, std::uint64_t>, Call> callsIn(std::span<const std::byte> log) {
  std::map<std::pair<std::uint64_t, std::uint64_t>, Call> calls;
  while (log.size() >= sizeof(PrintPiece)) {
    PrintPiece piece;
    std::memcpy(&piece, log.data(), sizeof piece);
    log = log.subspan(sizeof piece);
    if (piece.bytes > log.size()) break;
    const auto bytes = log.first(piece.bytes);
    log = log.subspan(std::min<std::size_t>(alignedUp(piece.bytes, 8), log.size()));

    Call& call = calls[{threadOfKey(piece.thread).block, piece.order}];
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    if (piece.role == PrintPiece::Role::Format) call.head = piece;
    if (piece.role == PrintPiece::Role::Arguments)
      call.arguments = bytes;
    else if (!text.empty())
      call.strings.emplace(piece.pointer, text.substr(0, text.find('\0')));
  }
  return calls;
}

}  // namespace

std::string printedText(std::span<const std::byte> log, const Control& control, FaultReader& faults) {
  const bool isCut = control.printCut != Control{}.printCut;
  std::string text;
  for (const auto& [place, each] : callsIn(log)) {
    const Call& call = each;
    if (place.first > ~control.ended || text.size() > limits().printedBytes) break;
    if (!call.arguments) continue;
    const auto stringAt = [&](std::uint64_t pointer) -> std::string_view {
      if (pointer == 0) return "(null)";
      if (const auto found = call.strings.find(pointer); found != call.strings.end()) return found->second;
      if (!isCut)
        faults.addInvalidPointer(call.head.line, {}, threadOfKey(call.head.thread),
                                 "prints a string through a pointer to no device memory");
      return {};
    };
    text += cpu::formatPrintf(stringAt(call.head.pointer), *call.arguments, stringAt).text;
  }
  cutOutput(text, limits().printedBytes);
  if (isCut) text += "\n[the GPU's printf log was full, so calls are missing]\n";
  return text;
}

}  // namespace gridlens::gpu
