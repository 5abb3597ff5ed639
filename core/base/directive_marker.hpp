#pragma once

#include <string_view>

namespace gridlens {

/// How many characters of a comment make it a directive, or 0. `marker` is "//@", "#@" or ";@". A formatter puts a
/// space before the @, which counts too if one follows it: `// @ n = 4`, but not `// @param`. Courses
/// mark the gaps of a skeleton with `//@@`, which is no directive either.
inline std::size_t directiveMarkerSize(std::string_view comment, std::string_view marker) {
  if (marker.empty() || !comment.starts_with(marker.substr(0, marker.size() - 1))) return 0;
  const std::string_view rest = comment.substr(marker.size() - 1);
  if (rest.starts_with('@')) return rest.starts_with("@@") ? 0 : marker.size();
  return rest.starts_with(" @ ") || rest.starts_with(" @\t") ? marker.size() + 1 : 0;
}

}  // namespace gridlens
