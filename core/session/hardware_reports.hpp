#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/model/run.hpp"
#include "core/session/session.hpp"
#include "core/session/shown_launch.hpp"

namespace gridlens::session {

// What the occupancy, traffic and shapes commands say. Each throws Error.

/// docs/hardware.md describes the options that these stand for.
struct HardwareQuestion {
  std::size_t launch = 0;
  std::optional<Dim3> block;  // For traffic, a blockIdx.
  std::optional<Dim3> grid;

  std::optional<unsigned> registers;
  std::optional<std::uint64_t> sharedBytes;
  bool optsIn = false;

  int line = 0;
  std::string buffer;
  std::string operation;
  std::optional<unsigned> warp;
  std::optional<std::size_t> request;

  std::string rankBy = "score";
};

/// By its name as HardwareQuestion::rankBy has it.
ShapeCriterion criterionNamed(const std::string& name);
/// The request that the question picks; what it leaves open goes to the most wasteful.
Request chosenRequest(const ShownLaunch& shown, const HardwareQuestion& given);
/// A ranking in which the shapes that work have a value by this criterion.
ShapeRanking shapesBy(ShapeCriterion criterion, const ShownLaunch& shown, const Source& source,
                      const Progress& progress);

/// For a block of no particular kernel.
Answer occupancyReport(const DeviceProfile& device, const HardwareQuestion& given, Format format);
Answer occupancyReport(const Source& source, const RunOptions& options, const HardwareQuestion& given, Format format);
Answer trafficReport(const Source& source, const RunOptions& options, const HardwareQuestion& given, Format format,
                     const Progress& progress);
Answer shapesReport(const Source& source, const RunOptions& options, const HardwareQuestion& given, Format format,
                    const Progress& progress);

}  // namespace gridlens::session
