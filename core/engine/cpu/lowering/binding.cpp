#include "core/engine/cpu/lowering/binding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/base/integers.hpp"
#include "core/engine/cpu/lower.hpp"

namespace gridlens::cpu {
namespace {

void packArguments(Program& program, const LaunchPlan& plan, const Launch& launch, const Layout& layout) {
  const auto& parameters = program.entry->source->parameters;
  if (parameters.size() != launch.arguments.size())
    throw Error(fmt::format("{} takes {} arguments, not {}", launch.kernel, parameters.size(), launch.arguments.size()),
                plan.file, launch.line);
  const std::vector<std::uint64_t> offsets = parameterOffsetsOf(*program.entry->source);
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const Argument& argument = launch.arguments[index];
    const std::uint64_t pointer = layout.allocations()[argument.array.value_or(0)].address + argument.byteOffset;
    const auto bytes = argument.array ? std::as_bytes(std::span(&pointer, 1)) : std::span(argument.bytes);
    if (bytes.size() != parameters[index].bytes)
      throw Error(fmt::format("parameter {} of {} takes {} bytes, not {}", index + 1, launch.kernel,
                              parameters[index].bytes, bytes.size()),
                  plan.file, launch.line);
    std::ranges::copy(bytes, program.parameters.data() + offsets[index]);
  }
}

std::uint64_t valueOf(const Binding& binding, const Program& program, const Launch& launch) {
  if (binding.isOfGrid) return launch.grid[static_cast<int>(binding.offset)];
  std::uint64_t bits = 0;
  std::memcpy(&bits, program.parameters.data() + binding.offset, binding.type.bytes());
  const unsigned spare = 64 - binding.type.bits;
  return binding.type.isSigned() ? static_cast<std::int64_t>(bits << spare) >> spare : bits;
}

}  // namespace

std::vector<std::uint64_t> parameterOffsetsOf(const ptx::Function& kernel) {
  std::vector<std::uint64_t> offsets{0};
  offsets.reserve(kernel.parameters.size() + 1);
  for (const ptx::Variable& parameter : kernel.parameters) {
    offsets.back() = alignedUp(offsets.back(), parameter.alignment);
    offsets.push_back(offsets.back() + parameter.bytes);
  }
  return offsets;
}

void bind(Program& program, const LaunchPlan& plan, const Launch& launch, const Layout& layout) {
  packArguments(program, plan, launch, layout);
  for (const Binding& binding : program.bindings) {
    const std::uint64_t value = valueOf(binding, program, launch);
    std::byte* lanes = program.constants.data() + binding.slot.offset;
    if (binding.type.bits > 32)
      std::fill_n(reinterpret_cast<std::uint64_t*>(lanes), kWarpSize, value);
    else
      std::fill_n(reinterpret_cast<std::uint32_t*>(lanes), kWarpSize, value);
    for (const auto& [memoryOp, rest] : binding.displacements) program.memoryOps[memoryOp].displacement = value + rest;
  }
}

}  // namespace gridlens::cpu
