#pragma once

#include <exception>
#include <vector>

#include "core/queries/trace/listed_code.hpp"
#include "core/queries/trace/origins.hpp"
#include "core/queries/trace/variables.hpp"

namespace gridlens::tracing {

/// Cuts what the warps of one block do into steps. A kernel with marks announces its statements. For any other, a
/// step ends where the line of the instructions changes.
class Recorder final : public Observer {
 public:
  /// Ends the replay.
  struct Done : std::exception {};

  /// The trace has its block, its warps, and a memory for each of the plan's arrays.
  Recorder(Trace& trace, const LaunchPlan& plan, std::size_t launch, std::size_t mostSteps);

  bool hasMarks() const { return m_hasMarks; }
  bool hasFinished() const { return m_hasFinished; }
  bool isFull() const { return m_isFull; }
  /// Call it when the replay is over.
  void finish();

  void launchStarted(std::size_t launch) override;
  void arrayPlaced(std::size_t array, std::uint64_t address) override;
  void blockFinished(std::uint64_t block) override;
  void barrierPassed(std::uint64_t block, int line) override;
  void accessed(const WarpAccess& access) override;
  bool tracesSteps() const override { return true; }
  bool isDebugger() const override { return true; }
  LaneMask tracedLanes(WarpId warp) const override { return isTraced(warp.block) ? kAllLanes : 0; }
  void stepped(const TracedStep& step) override;

 private:
  /// A step that has not ended.
  struct Draft {
    Trace::Step step;
    unsigned depth = 0;
    Mark latest;
    LaneMask latestLanes = 0;
    bool isInCall = false;
    bool hasWritten = false;
  };
  struct Warp {
    std::vector<Draft> drafts;              // All but the last are in calls.
    std::vector<Trace::Instruction> loose;  // They ran between drafts, and go to the next.
    std::vector<int> begunLines;
    LaneMask alive = 0;
  };

  bool isTraced(std::uint64_t block) const { return m_isInLaunch && block == m_trace.block; }
  Warp& warp() { return m_warps[m_warp]; }
  Draft* running();
  Draft* resume(LaneMask lanes);
  Draft& open(const Mark& statement, LaneMask lanes);
  Draft* draftOf(LaneMask lanes);
  void close();
  void turnTo(unsigned next);

  void follow(const Mark& mark, LaneMask lanes);
  void startStatement(const Mark& statement, LaneMask lanes);
  void noteInstruction(const TracedStep& step, LaneMask lanes);
  void noteAccess(const WarpAccess& access, unsigned lane, Draft* draft);
  void noteWrite(Trace::Access write, const std::byte* old, const std::byte* bytes, unsigned first, unsigned count);

  Trace& m_trace;
  std::size_t m_launch;
  std::size_t m_mostSteps;
  ListedCode m_code;
  Variables m_variables;
  Origins m_origins;
  std::vector<Warp> m_warps;
  unsigned m_warp = 0;  // The one that ran last.
  unsigned m_phase = 0;
  std::uint64_t m_instructions = 0;
  bool m_hasMarks = false;
  bool m_isInLaunch = false;
  bool m_hasFinished = false;
  bool m_isFull = false;
};

}  // namespace gridlens::tracing
