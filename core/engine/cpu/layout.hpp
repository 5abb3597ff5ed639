#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/model/plan.hpp"

namespace gridlens::cpu {

/// Memory that the driver provides for cooperative groups, named after the special registers that hold its address:
/// the counter behind grid.sync(), and the shared memory of tiles that are wider than a warp.
inline constexpr std::string_view kGridWorkspace = "%envreg";
inline constexpr std::string_view kReservedShared = "%reserved_smem_offset_1";

/// The checks keep a cell for each 2^granuleShift bytes of an array.
unsigned granuleShiftOf(const ElementType& type);

/// An array as the executor knows it.
struct Allocation {
  ptx::Space space = ptx::Space::Global;
  std::uint64_t address = 0;  // Not that of a shared array, which the launch decides.
  std::uint64_t bytes = 0;
  std::uint32_t elementBytes = 1;
  unsigned granuleShift = 0;  // The checks keep a cell for each 2^granuleShift bytes.
  bool hasPadding = false;
  bool isInput = false;
  bool startsUninitialized = false;
  bool tracksWrites = false;  // Which granules were written outlasts a launch.
  bool isDynamic = false;
  bool isReserved = false;  // For cooperative groups or Triton, whose own rules of order the checks do not know.
  const ptx::Variable* variable = nullptr;
  std::string name;
};

/// Numbers the memory of a plan: its own arrays, then the module's variables that it does not name, then the heap.
class Layout {
 public:
  explicit Layout(const LaunchPlan& plan);
  /// Takes on a plan with the same module, whose arrays stand for the same variables.
  void update(const LaunchPlan& plan);

  const std::vector<Allocation>& allocations() const { return m_allocations; }
  std::size_t heap() const { return m_allocations.size() - 1; }
  /// A variable of the module, or a shared one of `function`.
  std::optional<std::size_t> find(const ptx::Function* function, const std::string& name) const;
  std::optional<std::size_t> findFunction(const std::string& name) const;
  /// The address of a function, or of a variable in global or constant memory.
  std::optional<std::uint64_t> addressOf(const std::string& name) const;
  /// The allocation that an address of host code's came from. Nothing unless the plan is `resumed`.
  std::optional<std::size_t> findPlaced(std::uint64_t address) const;

 private:
  struct Reach {
    std::uint64_t begin;
    std::uint64_t end;
    std::size_t allocation;
  };

  void checkBudget(const LaunchPlan& plan) const;
  void place(const LaunchPlan& plan);
  void add(const LaunchPlan& plan, const ptx::Function* function, const ptx::Variable& variable);

  std::vector<Allocation> m_allocations;
  std::vector<Reach> m_reaches;  // Rising.
  std::map<std::pair<const ptx::Function*, std::string>, std::size_t> m_variables;
  std::map<std::string, std::size_t> m_functions;
};

}  // namespace gridlens::cpu
