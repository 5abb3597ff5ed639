#include "core/languages/launch_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/base/notation.hpp"
#include "core/base/tiling.hpp"
#include "core/directives/experiment.hpp"

namespace gridlens {
namespace {

using Texts = std::vector<std::string>;

constexpr auto kNone = std::string_view::npos;

bool isNameCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// What commas separate, outside all brackets and strings, up to the first bracket that closes nothing.
struct List {
  Texts items;
  std::size_t end = 0;  // After that bracket.
};

List listAt(std::string_view text, std::size_t begin) {
  List list;
  int depth = 0;
  bool inString = false;
  for (std::size_t at = begin; at < text.size(); ++at) {
    const char c = text[at];
    if (inString && c == '\\') ++at;
    if (c == '"') inString = !inString;
    if (inString) continue;
    depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
    if (depth > 0 || (depth == 0 && c != ',')) continue;
    if (const std::string_view item = trimmed(text.substr(begin, at - begin)); !item.empty())
      list.items.emplace_back(item);
    begin = list.end = at + 1;
    if (depth < 0) return list;
  }
  throw Error("a bracket of the launch is never closed");
}

class Reader {
 public:
  Reader(std::string_view text, const Texts& settings) : m_text(trimmed(text)) {
    std::string constants;
    for (const std::string& setting : settings) constants += "//@ " + setting + "\n";
    try {
      m_names = evaluateExperiment({.text = constants});
    } catch (const Error& error) {
      throw Error("in --set: " + error.diagnostics().front().message);
    }
  }

  LaunchSketch read() {
    if (const std::size_t load = m_text.find("CUDAFunctionLoad["); load != kNone)
      readCudaLink(listAt(m_text, m_text.find('[', load) + 1));
    else if (const std::size_t call = m_text.find("clEnqueueNDRangeKernel("); call != kNone)
      readOpenCl(listAt(m_text, m_text.find('(', call) + 1).items);
    else if (const std::size_t open = m_text.find("<<<"); open != kNone)
      readChevrons(open);
    else if (const std::size_t bracket = m_text.find('['); bracket != kNone)
      readPython(bracket);
    else
      throw Error(fmt::format(
          "'{}' is neither a file nor a launch such as 'add<<<4, 256>>>(a, n)' or 'add[4, 256](a, n)'", m_text));
    if (m_launch.grid.volume() == 0) throw Error("the grid has no blocks");
    return m_launch;
  }

 private:
  Dim3 size(const std::string& text, std::string_view what) const {
    Tuple axes{1, 1, 1};
    try {
      const auto plain = parseDim3(text);
      const Value value = m_names.valueOf(plain ? cudaText(*plain) : text);
      if (const auto* real = std::get_if<double>(&value))
        axes[0] = std::abs(*real) < 0x1p62 ? static_cast<std::int64_t>(*real) : -1;
      if (const auto* integer = std::get_if<std::int64_t>(&value)) axes[0] = *integer;
      if (const auto* tuple = std::get_if<Tuple>(&value)) axes = *tuple;
    } catch (const Error& error) {
      throw Error(fmt::format("in the {} '{}': {}; --set NAME=VALUE gives a name its value", what, text,
                              error.diagnostics().front().message));
    }
    if (std::ranges::min(axes) < 0) throw Error(fmt::format("the {} '{}' is negative", what, text));
    return {static_cast<std::uint64_t>(axes[0]), static_cast<std::uint64_t>(axes[1]),
            static_cast<std::uint64_t>(axes[2])};
  }

  void setBlock(const std::string& text) {
    m_launch.block = size(text, "block");
    if (m_launch.block.volume() == 0) throw Error("the block has no threads");
  }

  void cover(const Dim3& extent) {
    m_launch.extent = extent;
    m_launch.grid = ceilingGrid(extent, m_launch.block);
  }

  void setGrid(const std::string& text) {
    constexpr std::string_view kCover = "cover";
    if (text.starts_with("cover("))
      cover(size(text.substr(kCover.size()), "extent"));
    else
      m_launch.grid = size(text, "grid");
  }

  /// The kernel's name ends at `nameEnd`, and its arguments may follow `sizesEnd`.
  void readCall(std::size_t nameEnd, std::size_t sizesEnd) {
    std::string_view name = trimmed(m_text.substr(0, nameEnd));
    for (const std::string_view prefix : {"//@", "#@", ";@", "call ", "CALL "})
      if (name.starts_with(prefix)) name = trimmed(name.substr(prefix.size()));
    m_launch.kernel = name.empty() ? "kernel" : name;
    const std::size_t open = m_text.find('(', sizesEnd);
    if (open != kNone) m_launch.arguments = listAt(m_text, open + 1).items;
  }

  void readChevrons(std::size_t open) {
    const std::size_t close = m_text.find(">>>", open);
    if (close == kNone) throw Error("the launch has no closing >>>");
    const Texts sizes = listAt(std::string(m_text.substr(0, close)) + ")", open + 3).items;
    if (sizes.size() < 2 || sizes.size() > 4)
      throw Error("write <<<grid, block>>>, perhaps with shared bytes and a stream");
    readCall(open, close);
    setBlock(sizes[1]);
    setGrid(sizes[0]);
    if (sizes.size() > 2) m_launch.sharedBytes = size(sizes[2], "shared size").x;
  }

  void readPython(std::size_t open) {
    m_names.dialect = Dialect::Python;
    const auto [sizes, end] = listAt(m_text, open + 1);
    if (sizes.empty() || sizes.size() > 4)
      throw Error("write kernel[grid, block] for Numba, or kernel[(grid,)] for Triton");
    readCall(open, end);
    m_launch.isTiled = sizes.size() == 1;
    setBlock(m_launch.isTiled ? takeWarps() : sizes[1]);
    setGrid(sizes[0]);
    if (sizes.size() == 4) m_launch.sharedBytes = size(sizes[3], "shared size").x;
  }

  /// A Triton program's threads. Keywords are for its compiler, and are no arguments.
  std::string takeWarps() {
    std::string warps = "4";
    std::erase_if(m_launch.arguments, [&](const std::string& argument) {
      const std::size_t equals = argument.find('=');
      if (equals != kNone && trimmed(argument.substr(0, equals)) == "num_warps") warps = argument.substr(equals + 1);
      return equals != kNone && argument.starts_with("num_");
    });
    return "32 * (" + warps + ")";
  }

  void readCudaLink(const List& load) {
    Texts given = load.items;
    std::erase_if(given,
                  [](const std::string& item) { return item.find("\" ->") != kNone || item.find("\"->") != kNone; });
    const std::size_t open = m_text.find('[', load.end);
    if (given.size() < 3 || open == kNone)
      throw Error(R"(write f = CUDAFunctionLoad[source, "kernel", types, block]; f[arguments, threads])");
    m_launch.kernel = given[1];
    std::erase(m_launch.kernel, '"');
    setBlock(given.size() > 3 ? given[3] : "256");
    Texts& arguments = m_launch.arguments = listAt(m_text, open + 1).items;
    if (arguments.empty() || (given[2].starts_with('{') && listAt(given[2], 1).items.size() >= arguments.size()))
      throw Error("this call has no thread count, so its lists decide the grid: translate the snippet's file");
    cover(size(arguments.back(), "thread count"));
    m_launch.grid.z = 1;
    arguments.pop_back();
  }

  /// The braces that the text initialises an array of this name with, or the number that it gives the variable.
  std::string initialiserOf(std::string name) const {
    std::erase(name, '&');
    for (std::size_t at = 0; (at = m_text.find(name, at)) != kNone; ++at) {
      const std::size_t next = m_text.find_first_not_of(" []0123", at + name.size());
      if (next == kNone || m_text[next] != '=' || (at > 0 && isNameCharacter(m_text[at - 1]))) continue;
      return listAt(std::string(m_text.substr(0, m_text.find(';', next))) + ",0)", next + 1).items.front();
    }
    return name;
  }

  void readOpenCl(const Texts& arguments) {
    constexpr std::size_t kGlobal = 4;
    if (arguments.size() <= kGlobal + 1 || arguments[kGlobal + 1] == "NULL")
      throw Error("clEnqueueNDRangeKernel needs a global and a local size");
    m_launch.kernel = arguments[1];
    setBlock(initialiserOf(arguments[kGlobal + 1]));
    cover(size(initialiserOf(arguments[kGlobal]), "global size"));
  }

  std::string_view m_text;
  Experiment m_names;
  LaunchSketch m_launch;
};

}  // namespace

LaunchSketch readLaunch(std::string_view text, const std::vector<std::string>& settings) {
  return Reader(text, settings).read();
}

LaunchSketch sketchOf(const Launch& launch) {
  LaunchSketch sketch{launch.kernel, launch.grid, launch.block, launch.sharedBytes, launch.extent};
  sketch.isTiled = !launch.traits().hasThreads;
  // A front end may pass one array as several parameters, or add some of its own.
  for (const Argument& argument : launch.arguments)
    if (!argument.name.empty() && std::ranges::all_of(argument.name, isNameCharacter) &&
        std::ranges::count(sketch.arguments, argument.name) == 0)
      sketch.arguments.push_back(argument.name);
  if (!sketch.isTiled) return sketch;
  sketch.sharedBytes = 0;  // The compiler's own.
  for (const auto& [name, value] : launch.constants)
    if (!name.starts_with("num_") && std::ranges::count(sketch.arguments, name) == 0)
      sketch.arguments.push_back(fmt::format("{}={}", name, value));
  return sketch;
}

}  // namespace gridlens
