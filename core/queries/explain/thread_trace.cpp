#include "core/queries/explain/thread_trace.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace gridlens::explaining {
namespace {

using Kind = cuda::Note::Kind;

/// History is cut off here, or a loop would keep all of it.
constexpr int kMaxDepth = 40;

/// Whether `used` is what a variable holds after it was given `defined`.
bool holds(const NotedValue& used, const NotedValue& defined) {
  if (used.isAddress() || defined.isAddress()) return used.kind == defined.kind && used.bits == defined.bits;
  if (used.kind == NotedValue::Kind::Real) return defined.kind == used.kind && used.bits == defined.bits;
  if (defined.kind == NotedValue::Kind::Real) {
    return std::trunc(std::bit_cast<double>(defined.bits)) == static_cast<double>(static_cast<std::int64_t>(used.bits));
  }
  return (used.bits ^ defined.bits) << (64 - 8 * used.bytes) == 0;
}

/// Whether the element that a subscript or a pointer stands for holds this address.
bool leadsTo(const Evaluation& path, std::uint64_t address) {
  const NotedValue& pointer = path.base ? path.base->value : path.value;
  const std::uint64_t start = pointer.bits + (path.base ? path.value.bits * pointer.bytes : 0);
  return pointer.isAddress() && address - start < pointer.bytes;
}

}  // namespace

bool isNote(const ptx::Instruction& instruction) {
  return instruction.operands.size() == 3 && instruction.operands.front().name.starts_with("%gridlens_note");
}

ThreadTrace::ThreadTrace(const std::vector<cuda::Note>& notes) : m_notes(notes), m_states(notes.size()) {
  for (const cuda::Note& note : notes) {
    if (note.base) m_states[*note.base].isBase = true;
  }
}

void ThreadTrace::noted(std::uint64_t tag, std::uint64_t bits) {
  const std::size_t number = tag & 0x0fff'ffff;
  if (number >= m_notes.size()) return;
  const cuda::Note& note = m_notes[number];
  const auto made = std::make_shared<Evaluation>();
  made->note = &note;
  made->value = {static_cast<NotedValue::Kind>(tag >> 28 & 0xf), static_cast<std::uint32_t>(tag >> 32), bits};
  made->base = take(note.base);
  for (const cuda::Note::Part& part : note.parts) {
    const auto* inner = std::get_if<std::size_t>(&part);
    made->parts.push_back(inner ? take(*inner) : nullptr);
  }
  if (note.kind == Kind::Operand) made->origin = originOf(*made);
  if (note.kind == Kind::Step) {
    if (!made->parts.empty() && !made->parts.front()) return;  // The amount is an object of a class.
    followStep(*made);
  }
  if (made->origin && made->origin->depth >= kMaxDepth) made->origin = nullptr;
  const auto deepen = [&](const EvaluationPtr& inner) {
    made->depth = std::max(made->depth, inner ? inner->depth + 1 : 0);
  };
  std::ranges::for_each(made->parts, deepen);
  deepen(made->base);
  deepen(made->origin);

  State& state = m_states[number];
  state.pending = made;
  if (note.kind == Kind::Guard) followGuard(made);
  if (note.kind != Kind::Operand && !note.variable.empty()) m_definitions[note.variable] = made;
  if (!state.isBase && (made->base || made->value.isAddress())) {
    state.path = made;
    state.pathTime = ++m_time;
  }
}

EvaluationPtr ThreadTrace::take(std::optional<std::size_t> note) {
  return note ? std::exchange(m_states[*note].pending, nullptr) : nullptr;
}

EvaluationPtr ThreadTrace::definitionOf(const cuda::Note& note) const {
  const auto found = m_definitions.find(note.variable);
  return found == m_definitions.end() ? nullptr : found->second;
}

/// A variable can change unseen, as through a reference, so a definition counts only while its value agrees.
EvaluationPtr ThreadTrace::originOf(const Evaluation& operand) {
  EvaluationPtr inner = take(operand.note->inner);
  if (inner && operand.value.isAddress() && leadsTo(*inner, operand.value.bits)) return inner;
  EvaluationPtr definition = definitionOf(*operand.note);
  return definition && holds(operand.value, definition->value) ? definition : nullptr;
}

void ThreadTrace::followStep(Evaluation& step) const {
  const std::uint64_t unit = step.value.isAddress() ? step.value.bytes : 1;
  const std::uint64_t change = step.note->direction * step.amount() * unit;
  if (step.note->yieldsOldValue) step.value.bits += change;
  NotedValue before = step.value;
  before.bits -= change;
  const EvaluationPtr previous = definitionOf(*step.note);
  if (!previous || !holds(before, previous->value)) return;
  if (previous->note != step.note) {
    step.origin = previous;
  } else if (previous->amount() == step.amount()) {
    step.origin = previous->origin;
    step.repeats = previous->repeats + 1;
  }
}

void ThreadTrace::followGuard(const EvaluationPtr& guard) {
  const auto known = std::ranges::find(m_guards, guard->note, [](const Guard& each) { return each.first->note; });
  if (known == m_guards.end()) {
    m_guards.push_back({guard});
  } else if (known->first->value.bits != guard->value.bits) {
    known->wavered = true;
  }
}

EvaluationPtr ThreadTrace::pathTo(std::uint64_t address) const {
  const State* newest = nullptr;
  for (const State& state : m_states) {
    if (state.pathTime > (newest ? newest->pathTime : 0) && leadsTo(*state.path, address)) newest = &state;
  }
  return newest ? newest->path : nullptr;
}

std::vector<EvaluationPtr> ThreadTrace::refusals() const {
  std::vector<EvaluationPtr> refusals;
  for (const auto& [first, wavered] : m_guards) {
    if (!wavered && (first->value.bits ? first->note->skipsWhenTrue : first->note->skipsWhenFalse)) {
      refusals.push_back(first);
    }
  }
  return refusals;
}

}  // namespace gridlens::explaining
