#pragma once

#include <QString>
#include <optional>

#include "app/gui/views/selection.hpp"
#include "core/model/explanation.hpp"
#include "core/model/run.hpp"

// The inspector's words, as rich text. Threads, elements and lines in it are links.

namespace gridlens::gui {

/// What the run knows about the target without a replay.
QString headlineOf(const Run& run, std::size_t launch, const Target& target);
/// Nothing where the headline says all.
std::optional<Question> questionAbout(const Run& run, std::size_t launch, const Target& target);
/// Who touched the element, or what the thread touched, and how each index came about.
QString accountOf(const Run& run, std::size_t launch, const Target& target, const Explanation& explanation);
/// Where a link in these texts leads.
Target targetOfLink(const QString& link);

}  // namespace gridlens::gui
