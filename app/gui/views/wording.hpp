#pragma once

#include <QString>

#include "core/base/dim3.hpp"
#include "core/model/finding.hpp"
#include "core/model/language.hpp"

namespace gridlens::gui {

inline QString qs(const std::string& text) { return QString::fromStdString(text); }

/// "1000", "65,536": short numbers stay as they are written in source.
QString countText(Count count);
/// "1 block", "4 blocks"
QString counted(Count count, const QString& noun);
/// "2.3%"
QString shareText(Count part, Count whole);
/// "3" or "(3, 1)", for a linear number within `size`.
QString placeText(std::uint64_t linear, const Dim3& size);
/// "3" or "3,1", to fit in a cell.
QString shortPlaceText(std::uint64_t linear, const Dim3& size);
/// "block", or Triton's "program".
QString blockWord(Language language);
QString capitalised(QString word);
/// With a capital and a full stop.
QString asSentence(const QString& words);
/// "thread 232 of block 3"
QString threadText(ThreadId thread, const Dim3& grid, const Dim3& block, Language language = Language::Cuda);

}  // namespace gridlens::gui
