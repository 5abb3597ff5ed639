#include "core/queries/trace/marks.hpp"

namespace gridlens::tracing {

Mark markOf(std::uint64_t tag) {
  const auto line = static_cast<int>(tag >> 39);
  return {.kind = static_cast<Mark::Kind>(tag & 7),
          .number = static_cast<std::uint32_t>(tag >> 13 & 0x3'ffff),
          .scope = static_cast<unsigned>(tag >> 3 & 0x3ff),
          .line = line,
          .lastLine = line + static_cast<int>(tag >> 31 & 0xff)};
}

bool isMark(const ptx::Instruction& instruction) {
  return instruction.operands.size() == 2 && instruction.operands[0].name.starts_with("%gridlens_mark");
}

bool isWatch(const ptx::Instruction& instruction) {
  return instruction.operands.size() == 4 && instruction.operands[0].name.starts_with("%gridlens_variable");
}

bool isPlanted(const ptx::Module& module, const ptx::Instruction& instruction) {
  if (isMark(instruction)) return true;
  const auto file =
      instruction.location < 0 ? module.files.end() : module.files.find(module.locations[instruction.location].file);
  return file != module.files.end() && file->second.ends_with("step_marks.h");
}

}  // namespace gridlens::tracing
