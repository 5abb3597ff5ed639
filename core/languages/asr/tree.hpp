#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace gridlens::asr {

/// A value of ASR text. Errors about it have its line and column, but no file.
struct Node {
  enum class Kind { Nil, Word, Text, Record, Vector };

  Kind kind = Kind::Nil;
  std::string text;         // A record's constructor; a number, a truth or a keyword without its colon; a string.
  std::string label;        // Its name as a member, also in positional text, or its key in a map.
  std::vector<Node> items;  // A map is a vector of labelled items.
  int line = 0;
  int column = 0;

  explicit operator bool() const { return kind != Kind::Nil; }
  /// Whether its constructor or word is one of `names`, which single spaces separate.
  bool is(std::string_view names) const;
  /// Nil if there is no such member.
  const Node& operator[](std::string_view member) const;
  /// Throws an Error if the member is nil or missing.
  const Node& at(std::string_view member) const;
  std::int64_t integer() const;
  double real() const;

  /// Calls `visit` with this node and every node within it.
  void forEach(const std::function<void(const Node&)>& visit) const;
  bool contains(std::string_view names) const;

  [[noreturn]] void fail(const std::string& message) const;
};

/// Reads what `lfortran --show-asr --clojure` prints, with or without member names. Throws Error.
Node readTree(std::string_view text);

}  // namespace gridlens::asr
