#include <algorithm>

#include "core/advice/fix/proposals.hpp"
#include "core/base/notation.hpp"
#include "core/base/words.hpp"

namespace gridlens::advice {
namespace {

const LaunchDirective kNoDirective{};

}  // namespace

Suspect::Suspect(const Patient& patient, std::size_t launchIndex, std::vector<Finding> findings)
    : Patient(patient),
      launchIndex(launchIndex),
      launch(run.plan->launches[launchIndex]),
      directive(source.captured ? kNoDirective : experiment.directives.launches[launchIndex]),
      findings(std::move(findings)),
      kernel(sources, outline, experiment, *run.plan, launch, 0),
      statements(kernel),
      quantities(source, experiment, *run.plan, launch) {}

bool Suspect::has(FindingKind kind) const { return std::ranges::count(findings, kind, &Finding::kind) != 0; }

bool Suspect::hasDemands() const {
  return hasExpectation() || std::ranges::any_of(launch.arguments, [&](const Argument& argument) {
           return argument.array && run.plan->arrays[*argument.array].role == Role::Out;
         });
}

bool Suspect::hasExpectation() const {
  return std::ranges::any_of(run.plan->arrays,
                             [](const Array& array) { return array.expected && array.role != Role::In; });
}

std::vector<std::size_t> Suspect::faultyBuffers() const {
  std::vector<std::size_t> buffers;
  for (const Finding& finding : findings)
    if (finding.array && run.plan->arrays[*finding.array].kind == ArrayKind::Buffer &&
        std::ranges::count(buffers, *finding.array) == 0)
      buffers.push_back(*finding.array);
  // What is written says more about the launch than what is read.
  std::ranges::stable_partition(buffers, [&](std::size_t array) { return run.plan->arrays[array].role != Role::In; });
  return buffers;
}

std::size_t Suspect::rank() const {
  std::size_t axes = std::max(rankOf(launch.grid), rankOf(launch.block));
  for (const Expr* tuple : {&directive.grid, &directive.block})
    if (tuple->is(Expr::Kind::Call, "cover") || tuple->kind == Expr::Kind::Axes)
      for (std::size_t axis = axes; axis < std::min<std::size_t>(3, tuple->operands.size()); ++axis)
        if (tuple->operands[axis].kind != Expr::Kind::Number) axes = axis + 1;
  return axes;
}

std::vector<FunctionText> Suspect::functions() const {
  std::vector<FunctionText> texts;
  const auto add = [&](int line) {
    const FunctionText text(sources, outline, experiment, *run.plan, launch, line);
    const auto isSame = [&](const FunctionText& other) { return other.body().begin == text.body().begin; };
    if (!text.body().empty() && std::ranges::none_of(texts, isSame)) texts.push_back(text);
  };
  add(0);
  for (const Finding& finding : findings) add(finding.line);
  return texts;
}

bool Suspect::synchronises() const {
  const auto waits = [](const ptx::Instruction& instruction) {
    return isAmong(instruction.opcode, "bar barrier mbarrier") || instruction.has("sync");
  };
  // The optimiser may drop a barrier that the source has, and the text may hide one in a header.
  return kernel.code().has(kernel.body(), "__syncthreads __syncwarp") ||
         std::ranges::any_of(run.plan->module->functions, [&](const ptx::Function& function) {
           return (!function.isEntry || function.name == launch.entry) && std::ranges::any_of(function.body, waits);
         });
}

bool Suspect::maySynchronise(TokenRange range) const {
  constexpr std::string_view kHarmless =
      "if for while return sizeof printf min max abs fabs fabsf fmin fminf fmax fmaxf sqrt sqrtf rsqrtf exp expf log "
      "logf sin sinf cos cosf tanh tanhf pow powf fma fmaf floor floorf ceil ceilf round roundf __ldg";
  if (!synchronises()) return false;
  const cuda::Code& code = kernel.code();
  for (std::size_t at = range.begin; at < range.end; ++at) {
    if (!code.isName(at)) continue;
    const std::string_view name = code[at];
    const bool isCall =
        code[at + 1] == "(" || (code[at + 1] == "<" && code[code.afterAngles(at + 1).value_or(at)] == "(");
    const bool isKnown = isAmong(name, kHarmless) || cuda::isTypeWord(name) || name.starts_with("atomic") ||
                         name.starts_with("make_") || name.ends_with("_cast");
    const auto macro = sources.macros.find(name);
    if ((isCall && !isKnown) || (macro != sources.macros.end() && macro->second.body.find("sync") != std::string::npos))
      return true;
  }
  return false;
}

}  // namespace gridlens::advice
