#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gridlens {

class Parser;

/// `expect sectors <= 4` and its kin: a demand on how every launch uses the hardware.
struct Goal {
  enum class Measure { Sectors, Wavefronts, Idle, Occupancy, Divergent };
  Measure measure = Measure::Sectors;
  double bound = 0;  // The least occupancy, or the most of the others. Shares run from 0 to 1.
  int line = 0;
};

/// Whether the directive that the parser stands before is one.
bool isGoal(const Parser& parser);
/// Reads from the measure's name on. Throws ExpressionError.
Goal readGoal(Parser& parser);

/// Those of a text whose directives are well formed.
std::vector<Goal> goalsIn(std::string_view text);

}  // namespace gridlens
