#include "core/languages/cuda/kernel_traits.hpp"

#include <algorithm>
#include <charconv>

namespace gridlens::cuda {

KernelTraits::KernelTraits(const SourceFiles& sources, const Outline& outline, const Compiled& compiled,
                           const Kernel& kernel, const SourceConstants& constants)
    : m_code(&sources.files.front().code), m_constants(&constants) {
  for (const Declaration& declaration : outline) {
    if (!kernel.isProbed || !declaration.body || declaration.qualifiedName() != kernel.declaration->qualifiedName() ||
        declaration.line < kernel.declaration->line)
      continue;
    m_code = &sources.files[declaration.file].code;
    m_body = *declaration.body;
    break;
  }
  bounds = {m_code, m_body};
  const ptx::Function& entry = *compiled.module->findFunction(kernel.entry);
  if (const auto& limit = entry.maxThreads) maxThreads = (*limit)[0] * (*limit)[1] * (*limit)[2];
  Names seen;
  readInstructions(compiled, entry, seen);
  for (const Array& variable : compiled.variables) {
    if (variable.isShared() && seen.contains(variable.ptxName)) sharedArrays.push_back(&variable);
  }
}

void KernelTraits::readInstructions(const Compiled& compiled, const ptx::Function& function, Names& seen) {
  for (const ptx::Instruction& instruction : function.body) {
    for (const ptx::Operand& operand : instruction.operands) {
      const std::string& name = operand.name;
      if (name.starts_with("%tid.") || name.starts_with("%ctaid.")) {
        (name[1] == 't' ? usesThreads : usesBlocks) = true;
        // The libraries number a block's threads over all three axes, whichever the kernel means.
        const bool isOwn = m_body.empty() || mentions(name.substr(name.size() - 1));
        if (isOwn) axes = std::max(axes, name.back() - 'x' + 1);
      }
      if (name.empty() || name.starts_with('%') || !seen.insert(name).second || instruction.opcode != "call") continue;
      if (const auto* callee = compiled.module->findFunction(name)) readInstructions(compiled, *callee, seen);
    }
  }
}

std::vector<TokenRange> KernelTraits::conditions() const {
  const Code& code = *m_code;
  std::vector<TokenRange> found;
  for (std::size_t at = m_body.begin; at < m_body.end; ++at) {
    if (code[at] == "if" && code[at + 1] == "(") found.push_back(code.inside(at + 1));
  }
  return found;
}

bool KernelTraits::guardsWith(std::string_view name) const {
  return std::ranges::any_of(conditions(), [&](TokenRange condition) { return m_code->has(condition, name); });
}

/// Whether every `if` is like `i < n`, which turns away only the threads past the edge.
bool KernelTraits::onlyGuardsEdges() const {
  for (const TokenRange& condition : conditions()) {
    for (std::size_t at = condition.begin; at < condition.end; ++at) {
      if (!m_code->isName(at) && !isAmong((*m_code)[at], "< <= >= && || ( )")) return false;
    }
  }
  return true;
}

std::optional<std::uint64_t> KernelTraits::numberOf(std::string_view word) const {
  if (const auto constant = m_constants->find(word); constant != m_constants->end())
    word = trimmed(constant->second.text);
  std::uint64_t number = 0;
  const bool isNumber = !word.empty() && std::from_chars(word.begin(), word.end(), number).ptr == word.end();
  return isNumber && number > 0 ? std::optional(number) : std::nullopt;
}

std::string_view KernelTraits::blockFactor() const {
  const Code& code = *m_code;
  for (std::size_t at = m_body.begin; at < m_body.end; ++at) {
    if (code[at] != "blockIdx" || code[at + 2] != "x") continue;
    if (code[at + 3] == "*" && !isAmong(code[at + 5], ". *")) return code[at + 4];
    if (code[at - 1] == "*" && !isAmong(code[at - 3], ". *") && code[at + 3] != "*") return code[at - 2];
  }
  return {};
}

std::optional<std::uint64_t> KernelTraits::rowStep(std::uint64_t tile) const {
  const Code& code = *m_code;
  for (std::size_t at = m_body.begin; at < m_body.end; ++at) {
    if (code[at] != "+=" || code[at - 2] != ";" || code[at + 2] != ")" || numberOf(code[at - 3]) != tile) continue;
    if (const auto step = numberOf(code[at + 1]); step && *step > 1 && tile % *step == 0) return step;
  }
  return {};
}

std::uint64_t KernelTraits::channelsOf(TokenRange index, bool followsVariables) const {
  constexpr std::uint64_t kMostChannels = 4;
  const Code& code = *m_code;
  std::uint64_t channels = 1;
  for (std::size_t at = index.begin; at < index.end; ++at) {
    const std::uint64_t factor = code[at - 1] == "*" || code[at + 1] == "*" ? numberOf(code[at]).value_or(1) : 1;
    if (factor <= kMostChannels) channels = std::max(channels, factor);
    if (!followsVariables || !code.isName(at) || code[at - 1] == ".") continue;
    for (std::size_t name = m_body.begin; name < index.begin; ++name) {
      if (code[name] != code[at] || code[name + 1] != "=") continue;
      std::size_t end = name + 2;
      while (end < index.begin && !isAmong(code[end], "; ,")) end = code.after(end);
      channels = std::max(channels, channelsOf({name + 2, end}, false));
    }
  }
  return channels;
}

PointerUse KernelTraits::useOf(std::string_view pointer) const {
  const Code& code = *m_code;
  if (!mentions(pointer)) return {};
  PointerUse use{.mayBeWritten = false, .isFilled = sharedArrays.empty() && onlyGuardsEdges()};
  for (std::size_t at = m_body.begin; at < m_body.end; ++at) {
    if (code[at] != pointer || isAmong(code[at - 1], ". ->")) continue;
    if (code[at + 1] != "[") return {.hasRows = use.hasRows, .channels = use.channels};
    const TokenRange index = code.inside(at + 1);
    const std::string_view next = code[index.end + 1];
    use.channels = std::max(use.channels, channelsOf(index, true));
    for (std::size_t i = index.begin; i < index.end; ++i) {
      const bool isProduct =
          code[i] == "*" && code.isName(i - 1) && code.isName(i + 1) && channelsOf({i - 1, i + 2}, false) == 1;
      use.hasRows = use.hasRows || (isProduct && code[i - 2] != "." && code[i + 2] != ".");
    }
    const bool isOwnElement =
        index.size() == 1 ? code.isName(index.begin) : axes > 1 && code.has(index, "*") && index.size() <= 11;
    use.isFilled = use.isFilled && next == "=" && isOwnElement;
    // Passed whole to a function, an element may be taken by reference.
    const bool isArgument = isAmong(code[at - 1], "( ,") && isAmong(next, ") ,");
    use.mayBeWritten = use.mayBeWritten || isArgument || isAmong(code[at - 1], "& ++ --") ||
                       isAmong(next, "= += -= *= /= %= &= |= ^= <<= >>= ++ -- . [") || code.has({at - 4, at}, "&");
  }
  return use;
}

}  // namespace gridlens::cuda
