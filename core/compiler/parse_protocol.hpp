#pragma once

#include "core/compiler/syntax_tree.hpp"
#include "core/platform/worker/protocol.hpp"

// The worker's Task::Parse.

namespace gridlens::syntax {

struct ParseRequest {
  std::vector<worker::Header> files;  // By absolute path: the source, then texts to take in place of headers.
  std::vector<std::string> options;
  std::string defines;                       // #define lines that come after the built-in headers.
  std::vector<std::string> standardHeaders;  // See DeviceCode.
  std::vector<std::string> emptyHeaders;

  auto fields() { return std::tie(files, options, defines, standardHeaders, emptyHeaders); }
};

/// A node's pointers, as indices. The root stands for none.
struct Links {
  std::uint32_t parent = 0;
  std::uint32_t declaration = 0;
};

struct ParseAnswer {
  std::vector<File> files;
  std::vector<Node> nodes;
  std::vector<Links> links;  // One for each node.
  std::vector<Macro> macros;
  std::string failure;

  auto fields() { return std::tie(files, nodes, links, macros, failure); }
};

}  // namespace gridlens::syntax
