#include "core/engine/gpu/instrument/runtime.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>

#include "core/base/embedded.hpp"
#include "core/engine/cpu/addresses.hpp"
#include "core/engine/cpu/runtime/heap.hpp"
#include "core/engine/gpu/instrument/records.hpp"

namespace gridlens::gpu {
namespace {

namespace address = cpu::address;
using Numbers = std::map<std::string_view, std::uint64_t, std::less<>>;

/// Each before those that it calls.
constexpr std::array kFunctions{"vprintf", "capture", "free",  "malloc", "assertfail", "checkpoint",
                                "end",     "report",  "flags", "access", "start"};

template <class T>
constexpr std::uint64_t number(T value) {
  return static_cast<std::uint64_t>(value);
}

#define FIELD(Record, name) {#Record "." #name, offsetof(Record, name)}
#define SIZE(Record) {"sizeof " #Record, sizeof(Record)}
#define TARGET(name) {"Target." #name, number(Target::name)}
#define PIECE(name) {"Piece." #name, number(PrintPiece::Role::name)}

const Numbers& fixedNumbers() {
  // clang-format off
  static const Numbers numbers{
      SIZE(Control), FIELD(Control, faultLog), FIELD(Control, printLog), FIELD(Control, maxSlices),
      FIELD(Control, arrays), FIELD(Control, extremes), FIELD(Control, heap), FIELD(Control, heapBytes),
      FIELD(Control, chunkTable), FIELD(Control, blockOrder), FIELD(Control, sharedBlock), FIELD(Control, ended),
      FIELD(Control, faults), FIELD(Control, blocksStarted), FIELD(Control, printedBytes), FIELD(Control, printCut),
      FIELD(Control, printTickets), FIELD(Control, heapChunks), FIELD(Control, heapUsed), FIELD(Control, heapLive),
      SIZE(ArrayEntry), FIELD(ArrayEntry, data), FIELD(ArrayEntry, cells), FIELD(ArrayEntry, marks),
      FIELD(ArrayEntry, target), FIELD(ArrayEntry, markShift), FIELD(ArrayEntry, elementBytes),
      FIELD(ArrayEntry, wasWritten),
      SIZE(FrameHeader), FIELD(FrameHeader, outer), FIELD(FrameHeader, bytes),
      SIZE(FaultRecord),
      SIZE(Extremes), FIELD(Extremes, lowestKey), FIELD(Extremes, highestKey), FIELD(Extremes, lowest),
      FIELD(Extremes, highest),
      SIZE(ElementCell), FIELD(ElementCell, writer), FIELD(ElementCell, reader), FIELD(ElementCell, finalWriter),
      FIELD(ElementCell, writes), FIELD(ElementCell, reads),
      SIZE(PrintPiece), FIELD(PrintPiece, order), FIELD(PrintPiece, thread), FIELD(PrintPiece, site),
      FIELD(PrintPiece, pointer), FIELD(PrintPiece, role), FIELD(PrintPiece, bytes),
      TARGET(Frame), TARGET(Heap), TARGET(Nowhere), TARGET(NoSharedArray), TARGET(Returned), TARGET(Freed),
      PIECE(Format), PIECE(Arguments), PIECE(String),
      {"kThreadBits", kThreadBits}, {"kPassBits", kPassBits}, {"kTickShift", kTickShift},
      {"kOutOfSteps", kOutOfSteps}, {"kOutOfTime", kOutOfTime}, {"kFreed", kFreed},
      {"kFormAlignment", kFormAlignment}, {"kFormWrites", kFormWrites}, {"kFormShared", kFormShared},
      {"kConstant", ArrayEntry::kConstant}, {"kInput", ArrayEntry::kInput}, {"kShared", ArrayEntry::kShared},
      {"kNoFinalWriter", ElementCell::kNoFinalWriter},
      {"kMaxTextBytes", PrintPiece::kMaxTextBytes}, {"kMaxArgumentBytes", PrintPiece::kMaxArgumentBytes},
      {"kZoneShift", address::kZoneShift}, {"kPlotShift", address::kPlotShift}, {"kSharedZone", address::kShared},
      {"kLocalZone", address::kLocal}, {"kParameterZone", address::kParameters},
      {"kFirstArrayZone", address::kFirstArray}, {"kFirstHeapZone", address::kFirstHeap},
      {"kStrayZone", address::zoneOf(address::kStrayMark)}, {"kTargetIsStray", kTargetIsStray},
      {"kFirstChunk", address::ofPlot(address::kFirstHeap, 0)}, {"kLiveBytes", cpu::Heap::kLiveBytes},
  };
  // clang-format on
  return numbers;
}

std::string_view fileText(std::string_view name) {
  const std::string path = fmt::format("resources/ptx/{}", name);
  const auto file = std::ranges::find(embeddedFiles(), path, &EmbeddedFile::path);
  if (file == embeddedFiles().end()) throw std::logic_error(path + " is not embedded");
  return file->text;
}

std::string expanded(std::string_view text, const RuntimeSettings& settings);

std::string valueOf(std::string_view name, const RuntimeSettings& settings) {
  if (name.ends_with(".ptx")) return expanded(fileText(name), settings);
  if (name == "watch") return settings.watches ? valueOf("watch.ptx", settings) : "";
  if (name == "clear") return settings.sharedArrays > 0 ? valueOf("clear.ptx", settings) : "";
  if (name == "valueParameter") return settings.watches ? ", .reg .b64 %value" : "";
  if (name == "sharedArrays") return std::to_string(settings.sharedArrays);
  if (name == "sharedShift") return std::to_string(settings.sharedShift);
  return fmt::format("{:#x}", fixedNumbers().at(name));
}

/// Replaces each ${name}.
std::string expanded(std::string_view text, const RuntimeSettings& settings) {
  std::string result;
  for (std::size_t start = text.find("${"); start != std::string_view::npos; start = text.find("${")) {
    const std::size_t end = text.find('}', start);
    result += text.substr(0, start);
    result += valueOf(text.substr(start + 2, end - start - 2), settings);
    text.remove_prefix(end + 1);
  }
  return result += text;
}

}  // namespace

std::string runtimeText(const std::set<std::string>& functions, const RuntimeSettings& settings) {
  std::string text;
  for (const char* name : kFunctions) {
    if (functions.contains(name) || text.find(fmt::format("gridlens${},", name)) != std::string::npos)
      text.insert(0, valueOf(fmt::format("{}.ptx", name), settings));
  }
  return text;
}

}  // namespace gridlens::gpu
