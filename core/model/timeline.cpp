#include "core/model/timeline.hpp"

namespace gridlens {

std::vector<std::uint32_t> Timeline::stops(Unit unit) const {
  std::vector<std::uint32_t> found;
  for (std::uint32_t turn = 0; turn < turns.size(); ++turn)
    if (turns[turn].begins <= unit) found.push_back(turn);
  found.push_back(static_cast<std::uint32_t>(turns.size()));
  return found;
}

}  // namespace gridlens
