#include "core/scenes/picture.hpp"

#include <algorithm>

namespace gridlens::scenes {

std::vector<LegendSection> Sheet::legend() const {
  std::vector<LegendSection> sections;
  LegendSection untitled;
  for (const SharedPicture& picture : pictures) {
    for (const LegendSection& section : picture->legend) {
      const auto same = std::ranges::find(sections, section.title, &LegendSection::title);
      if (section.title.empty()) {
        for (const LegendEntry& entry : section.entries)
          if (std::ranges::count(untitled.entries, entry) == 0) untitled.entries.push_back(entry);
        if (!section.note.empty()) untitled.note = section.note;
      } else if (same == sections.end()) {
        sections.push_back(section);
      } else if (section.entries.size() > same->entries.size()) {
        *same = section;
      }
    }
  }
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
