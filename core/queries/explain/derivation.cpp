#include "core/queries/explain/derivation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <set>

namespace gridlens::explaining {
namespace {

using Kind = cuda::Note::Kind;

constexpr std::size_t kMaxClauses = 6;
constexpr std::string_view kLooserThanSum = "<>=&|^?";
constexpr std::string_view kLooserThanProduct = "<>=&|^?+-";
constexpr std::string_view kLooserThanOperand = "<>=&|^?+-*/%";

std::string textOf(const NotedValue& value) {
  switch (value.kind) {
    case NotedValue::Kind::Signed: return std::to_string(static_cast<std::int64_t>(value.bits));
    case NotedValue::Kind::Truth: return value.bits ? "true" : "false";
    case NotedValue::Kind::Real: {
      const auto real = std::bit_cast<double>(value.bits);
      return value.bytes == sizeof(float) ? fmt::format("{}", static_cast<float>(real)) : fmt::format("{}", real);
    }
    default: return std::to_string(value.bits);
  }
}

/// One expression twice over: in the source's names, and in a thread's values.
struct Phrase {
  std::string names;
  std::string values;

  Phrase() = default;
  Phrase(std::string names, std::string values) : names(std::move(names)), values(std::move(values)) {}
  explicit Phrase(const std::string& both) : names(both), values(both) {}

  Phrase& operator+=(const Phrase& other) {
    names += other.names;
    values += other.values;
    return *this;
  }
  Phrase& operator+=(const std::string& text) { return *this += Phrase(text); }

  /// In parentheses if a binary operator of its top level starts with one of these.
  Phrase shieldedFrom(std::string_view operators) const {
    int depth = 0;
    for (std::size_t at = 1; at < names.size(); ++at) {
      const char before = names[at - 1];
      depth += (before == '(' || before == '[') - (before == ')' || before == ']');
      if (depth == 0 && before == ' ' && operators.find(names[at]) != std::string_view::npos) {
        return {'(' + names + ')', '(' + values + ')'};
      }
    }
    return *this;
  }

  Phrase times(std::uint64_t factor) const {
    if (factor == 1) return *this;
    return shieldedFrom(kLooserThanProduct) += " * " + std::to_string(factor);
  }

  /// `term` may start with a minus sign.
  void add(const Phrase& term) {
    const auto join = [](std::string& sum, const std::string& text) {
      sum += sum.empty() ? text : text.starts_with('-') ? " - " + text.substr(1) : " + " + text;
    };
    join(names, term.names);
    join(values, term.values);
  }

  /// "names = values = result", without repeats.
  std::string equalTo(const std::string& result) const {
    const std::string text = values == names ? names : names + " = " + values;
    return values == result ? text : text + " = " + result;
  }
};

/// Whether there is more to say of a value than a number that the source spells out.
bool isWorthTelling(const EvaluationPtr& origin) {
  if (!origin || origin->value.isAddress() || origin->base) return false;
  if (!origin->is(Kind::Step)) return std::ranges::any_of(origin->parts, [](const auto& part) { return !!part; });
  return origin->value.kind != NotedValue::Kind::Real &&
         (isWorthTelling(origin->origin) || std::ranges::any_of(origin->parts, isWorthTelling));
}

bool isLoneOperand(const Evaluation& formula) {
  return formula.is(Kind::Formula) && formula.parts.size() == 1 && formula.parts.front();
}

/// For a lone variable, what it was computed as.
const Evaluation& resolved(const Evaluation& value) {
  const Evaluation* at = &value;
  while (isLoneOperand(*at) || (at->is(Kind::Operand) && isWorthTelling(at->origin))) {
    at = isLoneOperand(*at) ? at->parts.front().get() : at->origin.get();
  }
  return *at;
}

/// One addend of an address.
struct Term {
  const Evaluation* source;  // A subscript; or a sum or a step, with the pointer left out.
  std::uint64_t count;       // In two's complement.
  std::uint32_t bytes;
};

bool addsToPointer(const Evaluation& formula) {
  if (!formula.is(Kind::Formula) || formula.parts.size() < 2 || !formula.parts.front()) return false;
  const auto* sign = std::get_if<std::string>(&formula.note->parts[1]);
  return formula.parts.front()->value.isAddress() && sign && (sign->starts_with(" + ") || sign->starts_with(" - ")) &&
         formula.note->text.find('?') == std::string::npos;
}

class Derivation {
 public:
  explicit Derivation(const std::vector<cuda::Note>& notes) : m_notes(notes) {}

  std::string index(const Evaluation& path, std::int64_t element, std::uint32_t elementBytes) {
    collectTerms(path);
    const bool isWhole = std::ranges::all_of(m_terms, [&](const Term& term) { return term.bytes % elementBytes == 0; });
    const std::uint32_t unit = isWhole ? elementBytes : 1;
    Phrase sum;
    std::uint64_t bytes = 0;
    for (const Term& term : m_terms) bytes += term.count * term.bytes;
    // What is left is a member's place, a vector's later element, or the offset that a pointer arrived with.
    const auto distance = static_cast<std::int64_t>(static_cast<std::uint64_t>(element) * elementBytes - bytes);
    const bool wraps = distance != 0 && distance % (std::int64_t{1} << 32) == 0;
    const bool hasRest = !wraps && (isWhole ? distance != 0 : distance > 0 || -distance >= elementBytes);
    for (const Term& term : m_terms) {
      const bool standsAlone = m_terms.size() == 1 && isWhole && term.bytes == unit && !hasRest;
      const Phrase phrase = phraseOfTerm(*term.source, standsAlone);
      sum.add(standsAlone ? phrase : phrase.times(term.bytes / unit).shieldedFrom(kLooserThanSum));
    }
    if (hasRest || m_terms.empty()) sum.add(Phrase(std::to_string(distance / unit)));
    if (!isWhole) sum = sum.shieldedFrom(kLooserThanProduct) += " / " + std::to_string(elementBytes);
    if (!wraps || m_terms.empty()) return sum.equalTo(std::to_string(element)) + clauses();
    return sum.equalTo(std::to_string(static_cast<std::int64_t>(bytes) / elementBytes)) +
           fmt::format(", which a 32-bit address wraps round to {}", element) + clauses();
  }

  std::string refusal(const Evaluation& guard) {
    // && and || stop at the operand that decides.
    const Evaluation* decisive = nullptr;
    for (const EvaluationPtr& part : guard.parts) decisive = part ? part.get() : decisive;
    if (!decisive) return guard.note->text + " is " + textOf(guard.value);
    const Phrase test = phraseOf(*decisive);
    const bool valuesTell = test.values != test.names && test.values != textOf(guard.value);
    return test.names + " is " + textOf(guard.value) + (valuesTell ? ": " + test.values : "") + clauses();
  }

 private:
  void collectTerms(const Evaluation& path) {
    const NotedValue& pointer = path.value;
    if (path.base) {
      collectTerms(*path.base);
      m_terms.push_back({&path, path.value.bits, path.base->value.bytes});
    } else if (addsToPointer(path)) {
      const Evaluation& start = *path.parts.front();
      collectTerms(start);
      const std::int64_t count = static_cast<std::int64_t>(pointer.bits - start.value.bits) / pointer.bytes;
      m_terms.push_back({&path, static_cast<std::uint64_t>(count), pointer.bytes});
    } else if (path.is(Kind::Formula)) {
      const auto same = std::ranges::find_if(path.parts, [&](const EvaluationPtr& part) {
        return part && part->value.isAddress() && part->value.bits == pointer.bits;
      });
      if (same != path.parts.end()) collectTerms(**same);
    } else {
      if (path.origin) collectTerms(*path.origin);
      if (path.is(Kind::Step)) m_terms.push_back({&path, changeOf(path), pointer.bytes});
    }
  }

  static std::uint64_t changeOf(const Evaluation& step) { return step.note->direction * step.repeats * step.amount(); }

  Phrase phraseOfTerm(const Evaluation& term, bool standsAlone) {
    if (term.base) return phraseOf(standsAlone ? resolved(term) : term);
    if (term.is(Kind::Step)) return phraseOfChange(term);
    const bool subtracts = std::get<std::string>(term.note->parts[1]).starts_with(" - ");
    const bool isOneOperand =
        term.parts.size() == 3 && term.parts[2] && std::get<std::string>(term.note->parts[1]) == " + ";
    if (standsAlone && isOneOperand) return phraseOf(resolved(*term.parts[2]));
    Phrase phrase = phraseOfParts(term, 1);
    for (std::string* text : {&phrase.names, &phrase.values}) text->replace(0, 3, subtracts ? "-" : "");
    return phrase;
  }

  Phrase phraseOf(const Evaluation& value) {
    if (value.is(Kind::Operand)) {
      if (isWorthTelling(value.origin)) m_untold.push_back(&value);
      return {value.note->text, value.value.isAddress() ? value.note->text : textOf(value.value)};
    }
    if (!value.is(Kind::Step)) return phraseOfParts(value, 0);
    NotedValue start = value.value;
    start.bits -= changeOf(value);
    Phrase sum = value.origin ? phraseOf(resolved(*value.origin)).shieldedFrom(kLooserThanSum) : Phrase(textOf(start));
    sum.add(phraseOfChange(value));
    return sum;
  }

  Phrase phraseOfChange(const Evaluation& step) {
    Phrase change(step.note->direction < 0 ? "-" : "");
    if (step.parts.empty()) return change += std::to_string(step.repeats);
    if (step.repeats > 1) change += std::to_string(step.repeats) + " * ";
    return change +=
           phraseOf(*step.parts.front()).shieldedFrom(step.repeats > 1 ? kLooserThanOperand : kLooserThanProduct);
  }

  Phrase phraseOfParts(const Evaluation& formula, std::size_t first) {
    Phrase phrase;
    for (std::size_t i = first; i < formula.parts.size(); ++i) {
      if (const auto* text = std::get_if<std::string>(&formula.note->parts[i])) {
        phrase += *text;
      } else if (formula.parts[i]) {
        Phrase operand = phraseOf(*formula.parts[i]);
        if (i > 0 && operand.values.starts_with('-')) operand.values = '(' + operand.values + ')';
        phrase += operand;
      } else {
        phrase += m_notes[std::get<std::size_t>(formula.note->parts[i])].text;
      }
    }
    return phrase;
  }

  /// ", where y = … and x = …" for the variables met so far, and for those that their formulas mention.
  std::string clauses() {
    std::vector<std::string> told;
    std::set<std::string_view> names;
    for (; !m_untold.empty() && told.size() < kMaxClauses; m_untold.pop_front()) {
      const Evaluation& operand = *m_untold.front();
      const std::string& name = operand.note->text;
      const Evaluation& origin = resolved(operand);
      if (origin.note->text == name || !names.insert(name).second) continue;
      told.push_back(name + " = " + phraseOf(origin).equalTo(textOf(operand.value)));
    }
    std::string text;
    for (std::size_t i = 0; i < told.size(); ++i) {
      text += (i == 0 ? ", where " : i + 1 == told.size() ? " and " : ", ") + told[i];
    }
    return text;
  }

  const std::vector<cuda::Note>& m_notes;
  std::vector<Term> m_terms;
  std::deque<const Evaluation*> m_untold;
};

}  // namespace

std::string deriveIndex(const std::vector<cuda::Note>& notes, const Evaluation& path, std::int64_t element,
                        std::uint32_t elementBytes) {
  return Derivation(notes).index(path, element, elementBytes);
}

std::string deriveRefusal(const std::vector<cuda::Note>& notes, const Evaluation& guard) {
  return Derivation(notes).refusal(guard);
}

}  // namespace gridlens::explaining
