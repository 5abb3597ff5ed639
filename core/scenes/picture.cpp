#include "core/scenes/picture.hpp"

#include <algorithm>

namespace gridlens::scenes {
namespace {

void addToLegend(std::vector<LegendEntry>& entries, const LegendEntry& entry) {
  const auto alike = std::ranges::find_if(
      entries, [&](const LegendEntry& each) { return each.shade == entry.shade && each.mark == entry.mark; });
  if (alike == entries.end())
    entries.push_back(entry);
  else if (alike->text.find(entry.text) == std::string::npos)
    alike->text += ", or " + entry.text;
}

/// Each array spreads its own values over the ramp. It is drawn once, and the others say what its ends stand for.
void drawRampOnce(std::vector<LegendSection>& sections) {
  const auto hasBar = [](const LegendSection& section) { return !section.lowest.empty(); };
  const auto usesRamp = [&](const LegendSection& section) {
    return hasBar(section) || (!section.entries.empty() && section.entries.front().shade >= shades::kFirstOfRamp);
  };
  auto drawn = std::ranges::find_if(sections, hasBar);
  if (drawn == sections.end()) drawn = std::ranges::find_if(sections, usesRamp);
  for (auto section = sections.begin(); section != sections.end(); ++section) {
    if (section == drawn || !usesRamp(*section)) continue;
    *section = {.title = section->title,
                .note = hasBar(*section) ? "same ramp, " + section->lowest + " to " + section->highest
                                         : "all " + section->entries.front().text};
  }
}

}  // namespace

std::vector<LegendSection> Sheet::legend() const {
  std::vector<LegendSection> sections;
  LegendSection untitled;
  for (const SharedPicture& picture : pictures) {
    for (const LegendSection& section : picture->legend) {
      const auto same = std::ranges::find(sections, section.title, &LegendSection::title);
      if (section.title.empty()) {
        for (const LegendEntry& entry : section.entries) addToLegend(untitled.entries, entry);
        if (!section.note.empty()) untitled.note = section.note;
      } else if (same == sections.end()) {
        sections.push_back(section);
      } else if (section.entries.size() > same->entries.size()) {
        *same = section;
      }
    }
  }
  drawRampOnce(sections);
  sections.push_back(untitled);
  return sections;
}

std::optional<Target> Sheet::ownerOf(const Target& target) const {
  if (!target.element || target.thread) return target;
  for (const SharedPicture& picture : pictures)
    if (auto owner = picture->ownerOf(target)) return owner;
  return std::nullopt;
}

}  // namespace gridlens::scenes
