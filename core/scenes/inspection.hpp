#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/explanation.hpp"
#include "core/model/run.hpp"
#include "core/scenes/target.hpp"

// The inspector's words. Threads, elements and lines in them are links.

namespace gridlens::scenes {

struct Words {
  enum class Look : std::uint8_t { Plain, Strong, Muted, Error, Code };

  std::string text;
  Look look = Look::Plain;
  Target link;
};

using TextLine = std::vector<Words>;
using Passage = std::vector<TextLine>;

/// What the run knows about the target without a replay.
Passage headlineOf(const Run& run, std::size_t launch, const Target& target);
/// Nothing where the headline says all.
std::optional<Question> questionAbout(const Run& run, std::size_t launch, const Target& target);
/// Who touched the element, or what the thread touched, and how each index came about.
Passage accountOf(const Run& run, std::size_t launch, const Target& target, const Explanation& explanation);

/// Its element, its first thread and its line.
Target targetOf(const Finding& finding);
/// The element that was touched. One of a shared array comes with its block.
Target elementOf(const ExplainedAccess& access, const LaunchPlan& plan, const Launch& launch);
Target threadOf(const ExplainedAccess& access, const Launch& launch);

}  // namespace gridlens::scenes
