#include "core/queries/explain/python_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>

namespace gridlens::explaining {
namespace {

using Kind = CppToken::Kind;
using Tokens = PythonReader::Tokens;
using Parts = PythonReader::Parts;

constexpr std::size_t kMaxTerms = 400;
constexpr int kMaxDepth = 40;
constexpr std::int64_t kMaxWhilePasses = 1024;

bool isAmong(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) != 0;
}

void append(Parts& parts, const Parts& more) { parts.insert(parts.end(), more.begin(), more.end()); }

/// The end of `a.b(c)[d]` or `(a + b)[c]`.
std::size_t endOfOperand(Tokens tokens, std::size_t at) {
  at = (tokens[at].text == "(" ? closingBracket(tokens, at) : at) + 1;
  while (at + 1 < tokens.size() && isAmong(tokens[at].text, {".", "(", "["}))
    at = tokens[at].text == "." ? at + 2 : closingBracket(tokens, at) + 1;
  return std::min(at, tokens.size());
}

/// Where the bracket opens that ends the tokens.
std::size_t lastOpening(Tokens tokens) {
  std::size_t at = 0;
  while (closingBracket(tokens, at) + 1 < tokens.size()) at = closingBracket(tokens, at) + 1;
  return at;
}

/// What a statement assigns to, and what it assigns.
struct Binding {
  std::vector<Tokens> targets;
  std::string_view op;  // "=", "+=" and so on, or "in".
  Tokens value;

  explicit Binding(const PythonStatement& statement) {
    const Tokens tokens = statement.tokens;
    const bool isLoop = statement.keyword() == "for";
    for (std::size_t at = 1; at < tokens.size(); at = closingBracket(tokens, at) + 1) {
      const std::string_view text = tokens[at].text;
      if (isLoop ? text != "in" : !text.ends_with('=') || isAmong(text, {"==", "!=", "<=", ">="})) continue;
      const bool isDivision = isAmong(tokens[at - 1].text, {"/", "//"});  // Its sign is a token of its own.
      op = isDivision ? "/=" : text;
      targets = splitAt(",", tokens.first(at - (isDivision ? 1 : 0)).subspan(isLoop ? 1 : 0));
      value = tokens.subspan(at + 1);
      return;
    }
  }

  std::optional<std::size_t> positionOf(std::string_view name) const {
    const auto found = std::ranges::find_if(targets, [&](Tokens target) {
      return !target.empty() && target[0].text == name && (target.size() == 1 || target[1].text == ":");
    });
    return found == targets.end() ? std::nullopt : std::optional<std::size_t>(found - targets.begin());
  }
};

/// The arguments of `range(…)`; none for a loop over anything else.
std::vector<Tokens> rangeOf(const PythonStatement& loop) {
  const Tokens value = Binding(loop).value;
  const std::size_t open = lastOpening(value);
  if (open == 0 || open + 2 > value.size() || !value[open - 1].text.ends_with("range")) return {};
  std::vector<Tokens> bounds = splitAt(",", value.subspan(open + 1, value.size() - open - 2));
  std::erase_if(bounds, [](Tokens bound) { return splitAt("=", bound).size() > 1; });
  return bounds;
}

}  // namespace

std::optional<std::int64_t> integerArgument(const Launch& launch, std::string_view name) {
  const auto found = std::ranges::find(launch.arguments, name, &Argument::name);
  if (found == launch.arguments.end() || found->array || found->type.scalar == Scalar::Other ||
      found->type.isFloating() || found->bytes.size() != found->type.bytes)
    return std::nullopt;
  return visitScalar(found->type.scalar, [&]<class T>(T value) {
    std::memcpy(&value, found->bytes.data(), sizeof value);
    return static_cast<std::int64_t>(+value);
  });
}

std::optional<Parts> PythonReader::read(Tokens expression, std::size_t at) try {
  return partsOf(expression, {at});
} catch (const Unknown&) {
  m_depth = 0;
  return std::nullopt;
}

Parts PythonReader::partsOf(Tokens expression, Place place) {
  if (++m_depth > kMaxDepth || expression.empty() || expression.size() > kMaxTerms) throw Unknown();
  Parts parts;
  for (std::size_t at = 0; at < expression.size();) {
    const CppToken& token = expression[at];
    const bool isWord = isAmong(token.text, {"and", "or", "not"});
    if (isWord || (token.kind == Kind::Punctuation && token.text != "(")) {
      const bool isPrefix = token.text == "not" || parts.empty() || parts.back().text.ends_with(' ');
      parts.push_back({fmt::format("{}{}{}", isPrefix || token.text == "," ? "" : " ", token.text,
                                   isPrefix && !isWord ? "" : " ")});
      ++at;
    } else {
      const std::size_t end = endOfOperand(expression, at);
      addOperand(parts, expression.subspan(at, end - at), place);
      at = end;
    }
  }
  --m_depth;
  // A pointer to the start of its array adds nothing to an element's number.
  const bool isStart =
      pointee && parts.size() > 2 && parts[1].text == " + " && parts[0].term &&
      std::ranges::any_of(m_function.launch->arguments,
                          [&](const Argument& argument) {
                            return argument.name == parts[0].text && argument.array && argument.byteOffset == 0;
                          }) &&
      terms[*parts[0].term].parts.empty();
  if (isStart) parts.erase(parts.begin(), parts.begin() + 2);
  return parts;
}

Parts PythonReader::shielded(Tokens expression, Place place) {
  Parts parts = partsOf(expression, place);
  if (parts.size() == 1) return parts;
  parts.insert(parts.begin(), {"("});
  parts.push_back({")"});
  return parts;
}

void PythonReader::addOperand(Parts& parts, Tokens operand, Place place) {
  const std::string text = textOf(operand);
  if (operand[0].kind == Kind::Number) {
    std::int64_t value = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), value).ptr != text.data() + text.size())
      throw Unknown();
    parts.push_back(number(value, text));
    return;
  }
  if (!text.ends_with(')') && !text.ends_with(']')) {
    parts.push_back({text, termOfName(text, place)});
    return;
  }
  const std::size_t open = lastOpening(operand);
  if (open + 2 > operand.size()) throw Unknown();
  const Tokens head = operand.first(open);
  const Tokens inside = operand.subspan(open + 1, operand.size() - open - 2);
  const std::string function = textOf(head);
  if (text.ends_with(']') && std::ranges::count(inside, "None", &CppToken::text) != 0) {
    std::vector<Tokens> axes = splitAt(",", inside);
    std::ranges::reverse(axes);
    const auto isKept = [](Tokens axis) { return textOf(axis) == ":"; };
    place.axis += static_cast<std::size_t>(std::ranges::find_if(axes, isKept) - axes.begin());
    Parts tile = partsOf(head, place);
    if (tile.size() == 1) tile[0].text = text;
    append(parts, tile);
  } else if (text.ends_with(']')) {
    parts.push_back({text, termOfName(text, place)});
  } else if (function.ends_with(".to")) {
    append(parts, partsOf(head.first(head.size() - 2), place));
  } else if (isAmong(function, {"", "int", "min", "max", "tl.minimum", "tl.maximum", "tl.cdiv"})) {
    if (!function.empty()) parts.push_back({function});
    parts.push_back({"("});
    append(parts, partsOf(inside, place));
    parts.push_back({")"});
  } else {
    parts.push_back({text, termOfCall(function, inside, place)});
  }
}

std::size_t PythonReader::termOfCall(const std::string& function, Tokens arguments, Place place) {
  const std::string name = function.substr(function.rfind('.') + 1);
  const std::string written = textOf(arguments);
  const Launch& launch = *m_function.launch;
  if (name == "len") return termOfName(written + ".shape[0]", place);
  if ((name == "grid" || name == "gridsize") && written.ends_with('1')) return gridTerm(name, 0);
  if ((name == "program_id" || name == "num_programs") && !written.empty() && written.back() >= '0' &&
      written.back() <= '2') {
    const Dim3 numbers = name == "program_id" ? launch.grid.indexOf(m_thread.block) : launch.grid;
    return add({.value = static_cast<std::int64_t>(numbers[written.back() - '0'])});
  }
  const std::vector<Tokens> bounds = splitAt(",", arguments);
  if (name != "arange" || bounds.size() != 2) throw Unknown();
  // Tiles of one shape line up, wherever they are written.
  const std::tuple key("arange " + written, std::size_t{0}, place.axis);
  if (m_known.contains(key)) return m_known[key];
  Parts start = shielded(bounds[0], place);
  Parts parts = shielded(bounds[1], place);
  parts.push_back({" - "});
  append(parts, start);
  const std::size_t offset = add({parts, true});
  if (namesOf(start) == "0") return m_known[key] = offset;
  append(start, {{" + "}, {"", offset}});
  return m_known[key] = add({start});
}

std::size_t PythonReader::gridTerm(const std::string& function, std::size_t axis) {
  if (axis > 2) throw Unknown();
  const auto builtIn = [&](std::string_view tuple) {
    const std::string name = fmt::format("cuda.{}.{}", tuple, "xyz"[axis]);
    return number(givenValue(name), name);
  };
  if (function == "gridsize") return add({{builtIn("gridDim"), {" * "}, builtIn("blockDim")}});
  return add({{builtIn("blockIdx"), {" * "}, builtIn("blockDim"), {" + "}, builtIn("threadIdx")}});
}

std::size_t PythonReader::termOfName(const std::string& name, Place place) {
  const std::tuple key(name, place.statement, place.axis);
  if (m_known.contains(key)) return m_known[key];
  if (++m_depth > kMaxDepth) throw Unknown();
  const std::size_t term = define(name, place);
  --m_depth;
  return m_known[key] = term;
}

/// Goes back from the use, through the blocks that hold it.
std::size_t PythonReader::define(const std::string& name, Place place) {
  const auto& body = m_function.body;
  std::size_t indent = body[place.statement].indent;
  for (std::size_t at = place.statement; at-- > 0;) {
    const bool encloses = body[at].indent < indent;
    indent = std::min(indent, body[at].indent);
    if (Binding(body[at]).positionOf(name)) {
      const bool isLoop = body[at].keyword() == "for";
      if (body[at].indent > indent || (isLoop && !encloses)) throw Unknown();
      return isLoop ? loopVariable(at) : assigned(name, {at, place.axis});
    }
    if (!encloses || !isAmong(body[at].keyword(), {"for", "while"})) continue;
    if (const auto term = carried(name, {at, place.axis})) return *term;
  }
  return add({.value = givenValue(name)});
}

std::size_t PythonReader::assigned(const std::string& name, Place place) {
  const Binding binding(m_function.body[place.statement]);
  if (binding.op != "=") {
    Parts parts{{name, termOfName(name, place)}, {fmt::format(" {} ", binding.op.substr(0, binding.op.size() - 1))}};
    append(parts, shielded(binding.value, place));
    return add({parts});
  }
  const std::size_t position = *binding.positionOf(name);
  const std::vector<Tokens> values = splitAt(",", binding.value);
  if (values.size() == binding.targets.size()) {
    const Parts parts = partsOf(values[position], place);
    const bool isCall = parts.size() == 1 && parts[0].term && parts[0].text.starts_with("cuda.grid");
    return isCall ? *parts[0].term : add({parts});
  }
  const std::string tuple = textOf(binding.value);
  if (tuple.ends_with(".shape")) {
    const std::string size = fmt::format("{}[{}]", tuple, position);
    return add({{{size, termOfName(size, place)}}});
  }
  const std::size_t open = lastOpening(binding.value);
  if (open == 0 || !isAmong(binding.value[open - 1].text, {"grid", "gridsize"})) throw Unknown();
  return gridTerm(std::string(binding.value[open - 1].text), position);
}

/// A variable that each pass of a loop adds to. Nothing if the loop leaves it alone.
std::optional<std::size_t> PythonReader::carried(const std::string& name, Place loop) {
  const auto& body = m_function.body;
  std::optional<std::size_t> step;
  for (std::size_t at = loop.statement + 1; at < body.size() && body[at].indent > body[loop.statement].indent; ++at) {
    const Binding binding(body[at]);
    if (!binding.positionOf(name)) continue;
    if (step || binding.op != "+=" || body[at].indent != body[loop.statement + 1].indent) throw Unknown();
    step = at;
  }
  if (!step) return std::nullopt;
  const std::size_t start = termOfName(name, loop);
  Parts parts = terms[start].parts.size() > 1 ? terms[start].parts : Parts{{"", start}};
  append(parts, {{" + "}, {"", passOf(loop.statement)}, {" * "}});
  append(parts, shielded(Binding(body[*step]).value, {*step, loop.axis}));
  return add({parts});
}

std::size_t PythonReader::passOf(std::size_t loop) {
  const std::tuple key(std::string("for"), loop, std::size_t{0});
  if (m_known.contains(key)) return m_known[key];
  if (m_function.body[loop].keyword() == "while") return m_known[key] = add({{number(kMaxWhilePasses)}, true});
  const std::vector<Tokens> bounds = rangeOf(m_function.body[loop]);
  if (bounds.empty()) throw Unknown();
  Parts passes{{"cdiv"}, {"("}};
  append(passes, shielded(bounds[bounds.size() == 1 ? 0 : 1], {loop}));
  passes.push_back({" - "});
  append(passes, bounds.size() > 1 ? shielded(bounds[0], {loop}) : Parts{number(0)});
  passes.push_back({", "});
  append(passes, bounds.size() > 2 ? shielded(bounds[2], {loop}) : Parts{number(1)});
  passes.push_back({")"});
  return m_known[key] = add({passes, true});
}

std::size_t PythonReader::loopVariable(std::size_t loop) {
  const std::size_t pass = passOf(loop);
  const std::vector<Tokens> bounds = rangeOf(m_function.body[loop]);
  Parts parts;
  if (bounds.size() > 1 && textOf(bounds[0]) != "0") {
    parts = shielded(bounds[0], {loop});
    parts.push_back({" + "});
  }
  parts.push_back({"", pass});
  if (bounds.size() > 2) {
    parts.push_back({" * "});
    append(parts, shielded(bounds[2], {loop}));
  }
  return add({parts});
}

std::int64_t PythonReader::givenValue(std::string name) {
  const Launch& launch = *m_function.launch;
  if (name.starts_with("cuda.")) name.erase(0, name.find('.') + 1);
  for (const auto& [tuple, numbers] : {std::pair("threadIdx", launch.block.indexOf(m_thread.thread)),
                                       {"blockIdx", launch.grid.indexOf(m_thread.block)},
                                       {"blockDim", launch.block},
                                       {"gridDim", launch.grid}})
    for (int axis = 0; axis < 3; ++axis)
      if (name == fmt::format("{}.{}", tuple, "xyz"[axis])) return static_cast<std::int64_t>(numbers[axis]);
  if (!m_function.isKernel) throw Unknown();
  if (const auto value = integerArgument(launch, name)) return *value;
  if (launch.constants.contains(name)) return launch.constants.at(name);
  const auto pointer = std::ranges::find(launch.arguments, name, &Argument::name);
  if (launch.language != Language::Triton || pointer == launch.arguments.end() || !pointer->array) throw Unknown();
  pointee = pointer->array;
  return pointer->byteOffset / std::max<std::int64_t>(pointer->type.bytes, 1);
}

std::size_t PythonReader::add(PythonTerm term) {
  if (terms.size() == kMaxTerms) throw Unknown();
  terms.push_back(std::move(term));
  return terms.size() - 1;
}

PythonTerm::Part PythonReader::number(std::int64_t value, const std::string& name) {
  return {name, add({.value = value})};
}

}  // namespace gridlens::explaining
