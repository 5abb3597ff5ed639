// The part of FunctionRewriter that deals with memory and addresses.

#include <algorithm>

#include "core/engine/cpu/addresses.hpp"
#include "core/engine/gpu/instrument/records.hpp"
#include "core/engine/gpu/instrument/rewriter.hpp"
#include "core/ptx/printer.hpp"

namespace gridlens::gpu {
namespace {

namespace address = cpu::address;
using Kind = ptx::Operand::Kind;
using ptx::Space;

constexpr std::uint32_t kBarrierBytes = 8;
constexpr std::uint32_t kBulkAlignment = 16;

Space spaceNamed(std::string_view modifier) {
  if (modifier == "global") return Space::Global;
  if (modifier.starts_with("shared")) return Space::Shared;
  if (modifier == "local") return Space::Local;
  if (modifier == "const") return Space::Constant;
  return modifier.starts_with("param") ? Space::Parameter : Space::Generic;
}

/// The first that the instruction names.
Space spaceOf(const ptx::Instruction& instruction) {
  for (const std::string& modifier : instruction.modifiers)
    if (spaceNamed(modifier) != Space::Generic) return spaceNamed(modifier);
  return Space::Generic;
}

/// ".v4.f32", and its size.
std::pair<std::string, std::uint32_t> shapeOf(const ptx::Instruction& instruction) {
  std::string text;
  std::uint32_t bytes = 1;
  for (const std::string& modifier : instruction.modifiers) {
    const auto type = ptx::typeNamed(modifier);
    if (!type && modifier != "v2" && modifier != "v4" && modifier != "v8") continue;
    text += "." + modifier;
    bytes *= type ? type->bytes() : modifier[1] - '0';
  }
  return {text, bytes};
}

ptx::Operand* addressIn(ptx::Instruction& instruction) {
  const auto found = std::ranges::find(instruction.operands, Kind::Address, &ptx::Operand::kind);
  return found == instruction.operands.end() ? nullptr : &*found;
}

/// A cache policy may describe a range of addresses, and ours are not the real ones.
void dropCachePolicy(ptx::Instruction& instruction) {
  if (std::erase(instruction.modifiers, "L2::cache_hint") > 0) instruction.operands.pop_back();
}

bool concernsOnlyCaches(const ptx::Instruction& instruction) {
  return instruction.opcode.starts_with("prefetch") || instruction.opcode == "applypriority" ||
         instruction.opcode == "discard" || instruction.has("prefetch");
}

}  // namespace

bool FunctionRewriter::isParameter(const std::string& name) const {
  return std::ranges::any_of(std::array{&m_function.parameters, &m_function.results, &m_function.variables},
                             [&](const std::vector<ptx::Variable>* variables) {
                               const auto found = std::ranges::find(*variables, name, &ptx::Variable::name);
                               return found != variables->end() && found->space == Space::Parameter;
                             });
}

bool FunctionRewriter::rewriteMemory(Instruction& instruction) {
  const std::string opcode = instruction.opcode;
  const Operand* place = addressIn(instruction);
  const bool isPlain = !instruction.has("async") && !instruction.has("bulk");
  const bool isCopy = opcode == "cp" && !instruction.has("reduce") && !instruction.has("tensor");
  const bool namesOtherBlock = opcode == "mapa" || opcode == "getctarank";
  if (concernsOnlyCaches(instruction)) return true;
  if (opcode == "cvta") {
    rewriteConversion(instruction);
  } else if (opcode == "isspacep") {
    rewriteSpaceTest(instruction);
  } else if (opcode == "gridlens") {
    rewriteSubscript(instruction);
  } else if (opcode == "alloca" || opcode == "stacksave" || opcode == "stackrestore") {
    rewriteStack(instruction);
  } else if (opcode == "createpolicy") {
    emitZero(instruction.operands.at(0), {});
  } else if (place == nullptr ? !namesOtherBlock : isParameter(place->name)) {
    return false;
  } else if (opcode == "ld" || opcode == "ldu") {
    instruction.opcode = "ld";
    rewriteAccess(instruction, AccessKind::Read, shapeOf(instruction).second);
  } else if (isPlain && (opcode == "st" || opcode == "atom" || opcode == "red")) {
    rewriteAccess(instruction, opcode == "st" ? AccessKind::Write : AccessKind::Atomic, shapeOf(instruction).second);
  } else if (opcode == "mbarrier" || (isCopy && instruction.has("mbarrier"))) {
    const bool waits = instruction.has("test_wait") || instruction.has("try_wait");
    rewriteAccess(instruction, waits ? AccessKind::Read : AccessKind::Atomic, kBarrierBytes);
  } else if (isCopy && instruction.has("bulk")) {
    rewriteBulkCopy(instruction);
  } else if (isCopy) {
    rewriteCopy(instruction);
  } else {
    refuse("the instruction " + instruction.mnemonic());
  }
  return true;
}

void FunctionRewriter::emitCheck(Operand& address, const Access& access, const std::string& result,
                                 std::string_view value) {
  const auto type = registerType(address.name);
  const std::string displacement = toString(Operand{.kind = Kind::Integer, .bits = address.bits});
  if (address.name.empty()) {
    emit("mov.u64 %$address, {}", displacement);
  } else if (type && type->bits == 32) {
    emit("cvt.u64.u32 %$address, {}", ptx::nameText(address.name));
    emit("add.s64 %$address, %$address, {}", displacement);
  } else {
    emit("add.s64 %$address, {}, {}", ptx::nameText(address.name), displacement);
  }
  // A generic access may name a shared variable, whose address has only 32 bits.
  const bool namesShared = address.name.empty() && address.bits >> 32 == 0 &&
                           std::ranges::any_of(m_function.body[m_at].operands, [](const Operand& original) {
                             return original.kind == Kind::Address && !original.name.empty();
                           });
  const bool isShared = access.space == Space::Shared || namesShared;
  emit("mov.u32 %$a32, {}", access.bytes);
  emit("cvt.u64.u32 %$form, %$a32");
  emit("or.b64 %$form, %$form, {:#x}", std::uint64_t{access.alignment - 1} << 32 |
                                           (access.kind == AccessKind::Read ? 0 : kFormWrites) |
                                           (isShared ? kFormShared : 0));
  const bool watches = m_kernel.options.watches;
  if (watches) emitPass(access.kind, isShared);
  const std::string site = addSite({CheckSite::Kind::Access, access.kind, access.alignment});
  emit("call ({}), gridlens$access, (%$launch, %$frames, %$address, %$form, {}{}{})", result, site, watches ? ", " : "",
       watches ? value : "");
  m_kernel.runtime.insert("access");
  emit("setp.ne.u64 %$ok, {}, 0", result);
  if (access.space == Space::Shared || access.space == Space::Global)
    emit("cvta.to.{0}.u64 {1}, {1}", access.space == Space::Shared ? "shared" : "global", result);
  address = {.kind = Kind::Address, .name = result};
}

/// Adds to the form how often this thread has made this access of the source, of which unrolling makes copies.
void FunctionRewriter::emitPass(AccessKind kind, bool isShared) {
  const cpu::Site place = m_places[m_at];
  const auto counter = m_passCounters.try_emplace({place.line, place.column, kind}, m_passCounters.size()).first;
  emit("shr.u64 %$a64, %$address, {}", isShared ? m_kernel.program.sharedShift : address::kZoneShift);
  emit("and.b64 %$a64, %$a64, {}", kPassCounterBytes / 2 - 1);
  emit("mov.u64 %$b64, gridlens$passes");
  emit("mad.lo.s64 %$b64, %$a64, 2, %$b64");
  emit("ld.local.u16 %$a32, [%$b64+{}]", counter->second * kPassCounterBytes);
  emit("cvt.u64.u32 %$a64, %$a32");
  emit("shl.b64 %$a64, %$a64, {}", 64 - kPassBits);
  emit("or.b64 %$form, %$form, %$a64");
  emit("add.s32 %$a32, %$a32, 1");
  emit("min.u32 %$a32, %$a32, 0xffff");
  emit("st.local.u16 [%$b64+{}], %$a32", counter->second * kPassCounterBytes);
}

void FunctionRewriter::rewriteAccess(Instruction& instruction, AccessKind kind, std::uint32_t bytes) {
  dropCachePolicy(instruction);
  // Constants and parameters really lie in global memory, and a frame is known by its generic address.
  Space space = spaceOf(instruction);
  if (space != Space::Global && space != Space::Shared) {
    std::erase_if(instruction.modifiers, [](const std::string& each) { return spaceNamed(each) != Space::Generic; });
    space = Space::Generic;
  }
  const bool showsValue = m_kernel.options.watches && instruction.opcode == "st";
  if (showsValue) {
    emit("st.local{} [gridlens$value], {}", shapeOf(instruction).first, toString(instruction.operands.at(1)));
    emit("mov.u64 %$value, gridlens$value");
    emit("cvta.local.u64 %$value, %$value");
  }
  emitCheck(*addressIn(instruction), {kind, space, bytes, std::to_string(bytes)}, "%$real0",
            showsValue ? "%$value" : "0");
  emit("@%$ok {}", toString(instruction));
  emitZero(instruction.operands.at(0), "@!%$ok ");
}

/// A source that is refused is read for no bytes, which fills the target with zeros.
void FunctionRewriter::rewriteCopy(Instruction& instruction) {
  dropCachePolicy(instruction);
  std::vector<Operand>& operands = instruction.operands;
  const auto bytes = static_cast<std::uint32_t>(operands.at(2).bits);
  const auto type = registerType(operands.back().name);
  if (type && type->kind == ptx::Type::Kind::Predicate)
    emit("selp.b32 %$count, 0, {}, {}", bytes, toString(operands.back()));
  else
    emit("mov.b32 %$count, {}", toString(operands.back()));
  const std::string checked = newLabel();
  emit("setp.ne.u32 %$ok, %$count, 0");
  emit("mov.u64 %$real1, 0");
  emit("@!%$ok bra {}", checked);
  emitCheck(operands[1], {AccessKind::Read, Space::Global, bytes, "%$count"}, "%$real1");
  emitLabel(checked);
  emit("selp.b32 %$count, %$count, 0, %$ok");
  emit("selp.b64 %$real1, %$real1, %$launch, %$ok");
  emitCheck(operands[0], {AccessKind::Write, Space::Shared, bytes, std::to_string(bytes)}, "%$real0");
  operands.resize(3);
  emit("@%$ok {}, %$count", toString(instruction));
}

void FunctionRewriter::rewriteBulkCopy(Instruction& instruction) {
  dropCachePolicy(instruction);
  std::vector<Operand>& operands = instruction.operands;
  const bool isToShared = spaceOf(instruction) == Space::Shared;
  if (!instruction.has("global") || operands.size() != (isToShared ? 4 : 3)) {
    refuse("the instruction " + instruction.mnemonic());
    return;
  }
  const std::string bytes = toString(operands[2]);
  emitCheck(operands[1], {AccessKind::Read, isToShared ? Space::Global : Space::Shared, kBulkAlignment, bytes},
            "%$real1");
  emit("mov.pred %$both, %$ok");
  emitCheck(operands[0], {AccessKind::Write, spaceOf(instruction), kBulkAlignment, bytes}, "%$real0");
  emit("and.pred %$both, %$both, %$ok");
  if (isToShared) {
    emitCheck(operands[3], {AccessKind::Atomic, Space::Shared, kBarrierBytes, std::to_string(kBarrierBytes)},
              "%$real2");
    // Threads wait for these bytes whether they come or not.
    emit("not.pred %$test, %$both");
    emit("and.pred %$test, %$test, %$ok");
    emit("@%$test mbarrier.complete_tx.relaxed.cta.shared::cta.b64 [%$real2], {}", bytes);
    emit("and.pred %$both, %$both, %$ok");
  }
  emit("@%$both {}", toString(instruction));
}

/// Only shared addresses differ from their generic form.
void FunctionRewriter::rewriteConversion(Instruction& instruction) {
  const std::uint64_t window = spaceOf(instruction) == Space::Shared ? address::kSharedWindow : 0;
  if (!instruction.has("u64")) {
    refuse("a generic address of 32 bits");
    return;
  }
  emit("add.s64 {}, {}, {:#x}", toString(instruction.operands.at(0)), toString(instruction.operands.at(1)),
       instruction.has("to") ? 0 - window : window);
}

void FunctionRewriter::rewriteSpaceTest(Instruction& instruction) {
  const std::string result = toString(instruction.operands.at(0));
  const Space space = spaceOf(instruction);
  emit("mov.u64 %$address, {}", toString(instruction.operands.at(1)));
  emit("shr.u64 %$a64, %$address, {}", address::kZoneShift);
  if (space != Space::Global && space != Space::Constant) {
    emit("setp.eq.u64 {}, %$a64, {}", result,
         std::uint64_t{space == Space::Shared  ? address::kShared
                       : space == Space::Local ? address::kLocal
                                               : address::kParameters});
    return;
  }
  emit("call (%$b64), gridlens$flags, (%$launch, %$frames, %$address)");
  m_kernel.runtime.insert("flags");
  emit("and.b64 %$b64, %$b64, {}", ArrayEntry::kConstant);
  emit("setp.{}.u64 %$test, %$b64, 0", space == Space::Constant ? "ne" : "eq");
  for (const std::uint64_t zone : {address::kShared, address::kLocal, address::kParameters})
    emit("setp.ne.and.u64 %$test, %$a64, {}, %$test", zone);
  emit("mov.pred {}, %$test", result);
}

/// See core/engine/cpu/lowering/subscripts.cpp.
void FunctionRewriter::rewriteSubscript(const Instruction& instruction) {
  const std::vector<Operand>& operands = instruction.operands;
  emit("setp.ne.u64 %$test, %$launch, %$launch");
  for (std::size_t axis = 0; axis < operands.at(2).items.size(); ++axis) {
    emit("mov.u64 %$a64, {}", toString(operands[2].items[axis]));
    emit("setp.lt.or.s64 %$test, %$a64, {}, %$test", toString(operands.at(3).items.at(axis)));
    emit("setp.gt.or.s64 %$test, %$a64, {}, %$test", toString(operands.at(4).items.at(axis)));
  }
  emit("selp.b64 %$a64, {:#x}, 0, %$test", address::kStrayMark);
  emit("or.b64 {}, %$a64, {}", toString(operands[0]), toString(operands[1]));
}

void FunctionRewriter::rewriteStack(const Instruction& instruction) {
  const std::string first = toString(instruction.operands.at(0));
  if (instruction.opcode == "stacksave") {
    emit("mov.u64 {}, %$top", first);
  } else if (instruction.opcode == "stackrestore") {
    emit("mov.u64 %$top, {}", first);
  } else {
    const std::uint64_t alignment = instruction.operands.size() > 2 ? instruction.operands[2].bits : 8;
    emit("add.s64 %$a64, %$top, {}", alignment - 1);
    emit("and.b64 %$a64, %$a64, -{}", alignment);
    emit("add.s64 %$top, %$a64, {}", toString(instruction.operands.at(1)));
    emit("add.s64 %$a64, %$a64, %$plot");
    emit("add.s64 {}, %$a64, {}", first, m_localOffsets.at(kDynamicStack));
  }
}

}  // namespace gridlens::gpu
