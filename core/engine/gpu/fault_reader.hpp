#pragma once

#include <set>
#include <span>

#include "core/engine/checks/fault_log.hpp"
#include "core/engine/cpu/runtime/launch_state.hpp"
#include "core/engine/gpu/instrument/instrument.hpp"
#include "core/engine/gpu/watch.hpp"

namespace gridlens::gpu {

/// What gives the records of a finished launch their meaning.
struct FaultContext {
  const LaunchPlan& plan;
  const cpu::Layout& layout;
  const cpu::DeviceMemory& firstValues;
  const std::vector<cpu::SharedArray>& sharedArrays;
  const std::vector<CheckSite>& sites;
  const Launch& launch;
  const RunOptions& options;
  const Control& control;
};

/// Turns the device's records into the findings that the CPU executor would have logged.
class FaultReader {
 public:
  explicit FaultReader(const FaultContext& context) : m_context(context) {}

  /// Adds the accesses outside the plan's arrays to `strays`, unless that is null. Throws an Error if a thread reached
  /// what cannot run.
  void read(std::span<const FaultRecord> records, std::vector<StrayAccess>* strays);
  void addInvalidPointer(int line, std::optional<AccessKind> access, ThreadId thread, std::string detail);
  /// As FaultLog gives them.
  std::vector<Finding> findings() const;

 private:
  void readAccess(const FaultRecord& record, std::vector<StrayAccess>* strays);
  void readEnding(const FaultRecord& record);
  int lineOf(int line) const { return line != 0 ? line : m_context.launch.line; }
  std::string literalAt(std::uint64_t pointer) const;

  FaultContext m_context;
  FaultLog m_log;
  std::set<std::pair<int, AccessKind>> m_overflowed;  // The accesses, by line, of which not all faults were logged.
  bool m_isPastLog = false;
};

}  // namespace gridlens::gpu
