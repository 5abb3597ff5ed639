#include "core/languages/asr/tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/look_alikes.hpp"
#include "core/base/words.hpp"

namespace gridlens::asr {
namespace {

/// Constructors, and their members in the order of ASR.asdl, as far as they are read.
constexpr auto kMembers = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"TranslationUnit", "symtab items"},
    {"SymbolTable", "id symbols"},
    {"SymbolRef", "table name"},
    {"Program", "symtab name dependencies body"},
    {"Module", "symtab name"},
    {"Function GpuKernelFunction", "symtab name function_signature dependencies args body return_var"},
    {"ExternalSymbol", "parent_symtab name external"},
    {"Variable", "parent_symtab name dependencies intent symbolic_value value storage type"},
    {"Block AssociateBlock", "symtab name body"},
    {"Integer UnsignedInteger Real Logical", "kind"},
    {"Pointer Allocatable", "type"},
    {"Array", "type dims physical_type memory_space"},
    {"FunctionType",
     "arg_types return_var_type abi deftype bindc_name elemental pure module inline static restrictions "
     "is_restriction exec_space"},
    {"dimension", "start length"},
    {"array_index", "left right step"},
    {"call_arg", "value"},
    {"alloc_arg", "a dims"},
    {"do_loop_head", "v start end increment"},
    {"Allocate", "args stat errmsg source"},
    {"Assignment Associate", "target value overloaded"},
    {"Cycle Exit", "stmt_name"},
    {"DoLoop", "name head body orelse"},
    {"DoConcurrentLoop", "head shared local reduction body"},
    {"If WhileLoop", "name test body orelse"},
    {"Select", "name test body default enable_fall_through"},
    {"CaseStmt", "test body fall_through"},
    {"CaseStmt_Range", "start end body"},
    {"Assert", "test"},
    {"SubroutineCall", "name original_name args"},
    {"BlockCall", "label m"},
    {"GpuKernelLaunch", "kernel grid_size block_size args"},
    {"GpuThreadIndex GpuBlockIndex GpuBlockSize", "dim type value"},
    {"Var", "v"},
    {"IntegerConstant UnsignedIntegerConstant", "n type"},
    {"RealConstant", "r type"},
    {"LogicalConstant", "value type"},
    {"IntegerBinOp UnsignedIntegerBinOp RealBinOp LogicalBinOp IntegerCompare UnsignedIntegerCompare RealCompare "
     "LogicalCompare",
     "left op right type value"},
    {"IntegerUnaryMinus UnsignedIntegerUnaryMinus RealUnaryMinus IntegerBitNot UnsignedIntegerBitNot LogicalNot "
     "RealSqrt",
     "arg type value"},
    {"RealCopySign", "target source type value"},
    {"IfExp", "test body orelse type value"},
    {"Cast", "arg kind type value"},
    {"ArrayPhysicalCast", "arg old new type value"},
    {"FunctionCall", "name original_name args type value"},
    {"IntrinsicElementalFunction", "intrinsic_id args overload_id type value"},
    {"TypeInquiry", "inquiry_id arg_type arg type value"},
    {"ArrayItem", "v args type storage_format value"},
    {"ArraySection", "v args type value"},
    {"ArraySize", "v dim type value"},
    {"ArrayBound", "v dim type bound value"},
    {"ArrayBroadcast", "array shape type value"},
});

void nameByPosition(Node& record) {
  const auto* row = std::ranges::find_if(kMembers, [&](const auto& each) { return record.is(each.first); });
  std::string_view names = row == kMembers.end() ? "" : row->second;
  for (Node& item : record.items) {
    item.label = names.substr(0, names.find(' '));
    names.remove_prefix(std::min(names.size(), item.label.size() + 1));
  }
}

class Reader {
 public:
  explicit Reader(std::string_view text) : m_text(text) {}

  Node document() {
    Node root = value(0);
    if (skipSpace()) here().fail("the tree has ended, but the text goes on");
    return root;
  }

 private:
  Node here() const { return {.line = m_line, .column = static_cast<int>(m_at - m_lineStart) + 1}; }
  char peek(std::size_t ahead = 0) const { return m_at + ahead < m_text.size() ? m_text[m_at + ahead] : '\0'; }

  char take() {
    const char c = m_text[m_at++];
    if (c == '\n' || (c == '\r' && peek() != '\n')) {
      ++m_line;
      m_lineStart = m_at;
    }
    return c;
  }

  /// Returns whether any text is left.
  bool skipSpace() {
    for (bool inComment = false; m_at < m_text.size(); take()) {
      inComment = peek() == ';' || (inComment && peek() != '\n' && peek() != '\r');
      if (!inComment && peek() != ',' && std::isspace(static_cast<unsigned char>(peek())) == 0) return true;
    }
    return false;
  }

  std::string word() {
    const std::size_t end = std::min(m_text.find_first_of(" \t\r\n,;()[]{}\"", m_at), m_text.size());
    if (const auto pasted = findLookAlike(m_text.substr(m_at, end - m_at))) {
      m_at += pasted->offset;
      here().fail(pasted->message());
    }
    const std::size_t begin = std::exchange(m_at, end);
    return std::string(m_text.substr(begin, end - begin));
  }

  Node value(int depth) {
    const bool hasText = skipSpace();
    Node node = here();
    if (!hasText) node.fail("the text ends where a value should be");
    if (depth > limits().nesting) node.fail(tooDeepText("the tree"));
    switch (peek()) {
      case '(':
      case '[':
      case '{': readItems(node, depth); break;
      case '"': readString(node); break;
      case '#': return tagged(node, depth);
      case ')':
      case ']':
      case '}': node.fail(fmt::format("expected a value, but found '{}'", peek()));
      default:
        if (peek() == ':') take();
        node.text = word();
        node.kind = node.text == "nil" ? Node::Kind::Nil : Node::Kind::Word;
    }
    return node;
  }

  void readString(Node& node) {
    node.kind = Node::Kind::Text;
    for (take(); peek() != '"'; node.text += take()) {
      if (peek() == '\\') take();
      if (m_at >= m_text.size()) node.fail("this string has no closing quote");
    }
    take();
  }

  Node tagged(const Node& place, int depth) {
    const std::string tag = word();
    Node inner = value(depth + 1);
    if (tag == "#asr/loc") {
      if (inner.items.size() != 2) place.fail("#asr/loc takes [[first last] value]");
      return std::move(inner.items.back());
    }
    if (tag == "#asr/float64") {
      std::uint64_t bits = 0;
      const std::string_view digits = std::string_view(inner.text).substr(inner.text.starts_with("0x") ? 2 : 0);
      if (std::from_chars(digits.data(), digits.data() + digits.size(), bits, 16).ec != std::errc{})
        place.fail("#asr/float64 takes hexadecimal digits");
      inner.text = fmt::format("{}", std::bit_cast<double>(bits));
    }
    return inner;
  }

  void readItems(Node& node, int depth) {
    const char opener = take();
    const char closer = opener == '(' ? ')' : opener == '[' ? ']' : '}';
    node.kind = opener == '(' ? Node::Kind::Record : Node::Kind::Vector;
    if (opener == '(' && skipSpace()) node.text = word();
    while (skipSpace() && peek() != closer) {
      std::string label;
      if (opener == '{') {
        const Node key = value(depth + 1);
        if (key.kind != Node::Kind::Text)
          key.fail(
              "a symbol's name must be a string; print the tree with --show-asr --clojure, by an LFortran of August "
              "2026 or later");
        label = key.text;
      } else if (opener == '(' && peek() == ':' && std::islower(static_cast<unsigned char>(peek(1))) != 0) {
        label = word().substr(1);  // The keywords that are values start with a capital.
      }
      node.items.push_back(value(depth + 1));
      node.items.back().label = std::move(label);
    }
    if (m_at >= m_text.size()) node.fail(fmt::format("this '{}{}' has no closing '{}'", opener, node.text, closer));
    take();
    if (opener == '(' && !node.items.empty() && node.items.front().label.empty()) nameByPosition(node);
  }

  std::string_view m_text;
  std::size_t m_at = 0;
  std::size_t m_lineStart = 0;
  int m_line = 1;
};

template <class Number>
Number numberIn(const Node& node, std::string_view wanted) {
  Number number{};
  const char* last = node.text.data() + node.text.size();
  const auto [end, error] = std::from_chars(node.text.data(), last, number);
  if (error != std::errc{} || end != last) node.fail(fmt::format("expected {}, but found '{}'", wanted, node.text));
  return number;
}

}  // namespace

bool Node::is(std::string_view names) const {
  return (kind == Kind::Record || kind == Kind::Word) && !text.empty() && isAmong(text, names);
}

const Node& Node::operator[](std::string_view member) const {
  static const Node kNil;
  const auto found = std::ranges::find(items, member, &Node::label);
  return found == items.end() ? kNil : *found;
}

const Node& Node::at(std::string_view member) const {
  const Node& found = (*this)[member];
  if (!found) fail(fmt::format("{} needs its member :{}", text.empty() ? "this node" : text, member));
  return found;
}

std::int64_t Node::integer() const { return numberIn<std::int64_t>(*this, "an integer of 64 bits"); }

double Node::real() const { return numberIn<double>(*this, "a real number of 64 bits"); }

void Node::forEach(const std::function<void(const Node&)>& visit) const {
  visit(*this);
  for (const Node& item : items) item.forEach(visit);
}

bool Node::contains(std::string_view names) const {
  return is(names) || std::ranges::any_of(items, [&](const Node& item) { return item.contains(names); });
}

void Node::fail(const std::string& message) const { throw Error(message, {}, line, column); }

Node readTree(std::string_view text) { return Reader(text).document(); }

}  // namespace gridlens::asr
