#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gridlens {

/// One condition of the source, and how the warps of a launch fared at it.
struct Branch {
  std::string keyword;    // "if", "for", "range-for", "while", "?:" or "switch"; or Fortran's "do" or "do while".
  std::string condition;  // With its macros expanded.
  std::string file;       // Empty for the user's own; else the header that `line` is in.
  int line = 0;

  std::uint64_t warps = 0;           // Those that came here.
  std::uint64_t divergentWarps = 0;  // Those whose threads disagreed here at least once.
  std::uint64_t visits = 0;          // How often a warp came here.
  std::uint64_t splits = 0;          // How often its threads then disagreed.

  /// A `switch` has its own count, but no part in its launch's.
  bool isInTotal() const { return keyword != "switch"; }
  /// "12", "common.cuh:7"
  std::string place() const;
  /// "if (i < n)", "i < n ? … : …". A long condition is cut short.
  std::string text() const;
  /// "3 of the 8 warps that come here diverge, on 5 of 40 visits in all."
  std::string summary() const;
  /// For a narrow place: "3/8", or a share where the numbers are long or only those of a sample.
  std::string tally(bool isSample) const;
};

struct Divergence {
  std::uint64_t warps = 0;
  /// Their threads disagreed on the whole condition of an `if`, a loop or `?:`.
  std::uint64_t divergentWarps = 0;
  std::vector<Branch> branches;    // Those that some warp came to, in the order of the source.
  std::string obstacle;            // If not empty, why only `warps` is known.
  std::uint64_t sampleBlocks = 0;  // If not 0, all the counts are of so many blocks, and not of the whole grid.

  bool isCounted() const { return obstacle.empty(); }
  double share() const { return warps == 0 ? 0 : static_cast<double>(divergentWarps) / static_cast<double>(warps); }
  /// Where the warps of the total split most often, or null.
  const Branch* worst() const;
  /// "38 of the 160 warps diverge (23.8%)."
  std::string summary() const;
};

}  // namespace gridlens
