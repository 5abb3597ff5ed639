#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/text_edit.hpp"
#include "core/model/element_type.hpp"
#include "core/model/value.hpp"

namespace gridlens {

/// Python adds to C: `/` is exact, `//` rounds down, and there are `**`, `(4,)`, `meta["BLOCK"]` and `triton.cdiv`.
enum class Dialect { C, Python };

/// The TYPE of a directive, such as "unsigned char" or "uint32_t".
std::optional<ElementType> elementTypeNamed(std::string_view spelling);

/// A node of an expression's syntax tree.
struct Expr {
  enum class Kind {
    Number,       // `value`
    Name,         // `name`; for meta["BLOCK"], ["BLOCK"].
    Text,         // "name"
    Member,       // operands[0].name
    Subscript,    // name[operands[0]][operands[1]]…
    Call,         // name(operands…); `cover`, `file` and Ceiling[…] are calls too.
    Unary,        // `name` is the operator.
    Binary,       // `name` is the operator.
    Conditional,  // operands[0] ? operands[1] : operands[2]
    Cast,         // (name)operands[0]; the name of a pointer type is "*".
    Axes,         // dim3(32, 8) or (32, 8)
    List,         // {1, 2, 3}, which is also a tuple where one is wanted.
  };
  Kind kind = Kind::Number;
  std::string name;
  Value value;
  std::vector<Expr> operands;
  Span span;  // With the parentheses around it, if any.

  bool is(Kind wanted, std::string_view named) const { return kind == wanted && name == named; }
  /// Whether its operands are the axes of a grid or a block.
  bool isTuple() const { return kind == Kind::Axes || kind == Kind::List || is(Kind::Call, "cover"); }
};

}  // namespace gridlens
