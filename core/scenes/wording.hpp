#pragma once

#include <string>
#include <string_view>

#include "core/model/finding.hpp"
#include "core/model/language.hpp"

namespace gridlens::scenes {

/// "1000", "65,536": short numbers stay as they are written in source.
std::string countText(Count count);
/// "1 block", "65,536 blocks"
std::string quantityText(Count count, std::string_view noun);
/// "2.3%"
std::string shareText(Count part, Count whole);
/// "3" or "(3, 1)", for a linear number within `size`.
std::string placeText(std::uint64_t linear, const Dim3& size);
/// "3" or "3,1", to fit in a cell.
std::string shortPlaceText(std::uint64_t linear, const Dim3& size);
/// "block (3, 1)", or Triton's "program 3".
std::string blockText(std::uint64_t block, const Dim3& grid, Language language = Language::Cuda);
/// "thread 232 of block 3"
std::string threadText(ThreadId thread, const Dim3& grid, const Dim3& block, Language language = Language::Cuda);
/// "out of bounds", "never written"…
std::string stateText(FindingKind kind);

}  // namespace gridlens::scenes
