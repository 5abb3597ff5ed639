#include "core/languages/cuda/proposal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>

#include "core/languages/cuda/kernel_traits.hpp"
#include "core/languages/cuda/probes.hpp"

namespace gridlens::cuda {
namespace {

/// What an integer's name says that it measures.
enum class Measure { Width, Height, Depth, Size, Pitch, None };

std::string plainName(std::string_view name) {
  std::string plain;
  for (const unsigned char c : name) {
    if (c != '_') plain += static_cast<char>(std::tolower(c));
  }
  return plain;
}

Measure measureOf(std::string_view written) {
  const std::string name = plainName(written);
  const auto has = [&](std::string_view part) { return name.find(part) != std::string::npos; };
  if (has("mask") || has("filter") || has("kernel") || has("tile") || has("block")) return Measure::None;
  if (has("pitch") || isAmong(name, "ld lda ldb ldc")) return Measure::Pitch;
  if (has("width") || has("cols") || has("columns") || isAmong(name, "w nx dimx sizex ncol")) return Measure::Width;
  if (has("height") || has("rows") || isAmong(name, "h ny dimy sizey nrow")) return Measure::Height;
  if (has("depth") || isAmong(name, "nz dimz sizez")) return Measure::Depth;
  const bool isSize = has("size") || has("count") || has("len") || has("elem") || name.starts_with("num") ||
                      isAmong(name, "n m k dim total npoints");
  return isSize ? Measure::Size : Measure::None;
}

/// Hands out names that clash with nothing.
class Namer {
 public:
  explicit Namer(const SourceConstants& constants) {
    for (const auto& constant : constants) m_taken.insert(constant.first);
  }

  std::string take(const std::string& wanted) {
    std::string name = wanted;
    for (int suffix = 2; !m_taken.insert(name).second; ++suffix) name = wanted + std::to_string(suffix);
    return name;
  }

 private:
  Names m_taken{"i", "row", "col", "random", "symbol", "expect", "allow"};
};

class KernelProposal {
 public:
  KernelProposal(const Kernel& kernel, KernelTraits traits, const SourceConstants& constants, Namer& namer)
      : m_kernel(kernel), m_traits(std::move(traits)), m_constants(constants), m_namer(namer) {}

  std::string text() {
    chooseBlock();
    const std::vector<KernelParameter>& parameters = *m_kernel.parameters;
    std::vector<std::string> arguments(parameters.size());
    for (const KernelParameter& parameter : parameters) {
      if (parameter.isPointer) m_hasRows = m_hasRows || m_traits.useOf(parameter.name).hasRows;
    }
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (!parameters[i].isPointer) arguments[i] = addConstant(parameters[i].name, valueFor(parameters[i]));
      if (!parameters[i].isPointer && !parameters[i].type.isFloating()) m_numbers[parameters[i].name] = arguments[i];
      if (const Measure measure = measureOf(parameters[i]); measure < Measure::Pitch) addSize(measure, arguments[i]);
    }
    chooseExtent();
    const auto rowLength = std::ranges::find(parameters, m_traits.blockFactor(), &KernelParameter::name);
    if (m_traits.axes == 1 && rowLength != parameters.end() && measureOf(*rowLength) < Measure::Pitch) {
      const std::string& height = m_sizes[static_cast<std::size_t>(Measure::Height)];
      m_blocks = height.empty() ? addConstant("rows", "8") : height;
      m_extent = {arguments[rowLength - parameters.begin()], m_blocks};
    }
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (parameters[i].isPointer) arguments[i] = addBuffer(parameters[i]);
    }
    return m_text + fmt::format("//@ {}<<<{}>>>({})\n", m_kernel.name, configuration(), fmt::join(arguments, ", "));
  }

 private:
  static Measure measureOf(const KernelParameter& parameter) {
    const bool isInteger = !parameter.isPointer && !parameter.type.isFloating() && parameter.type.bytes > 1;
    return isInteger ? cuda::measureOf(parameter.name) : Measure::None;
  }

  std::size_t count(Measure measure) const {
    return std::ranges::count(*m_kernel.parameters, measure, [](const auto& each) { return measureOf(each); });
  }

  /// A shared array usually has an element for each thread, and perhaps a halo or padding.
  void chooseBlock() {
    const int axes = m_traits.axes;
    m_side = axes == 1 ? (m_traits.usesBlocks ? 256 : 64) : axes == 2 ? 16 : 4;
    for (const Array* shared : m_traits.sharedArrays) {
      if (shared->kind != ArrayKind::Shared || std::ssize(shared->shape) != axes) continue;
      const std::uint64_t side = std::bit_floor(std::ranges::min(shared->shape));
      if (axes > 1 || side > kSmallestBlock) m_side = side;
    }
    if (const auto tile = m_traits.numberOf(m_traits.blockFactor()); tile && *tile > 2) {
      m_side = *tile;
      if (axes == 2) m_rows = m_traits.rowStep(*tile);
    }
    while (m_side > 1 && blockThreads() > m_traits.maxThreads) m_side /= 2;
    if (!m_traits.usesThreads) m_side = 1;
  }

  std::uint64_t blockThreads() const {
    return m_side * (m_traits.axes > 1 ? m_rows.value_or(m_side) : 1) * (m_traits.axes > 2 ? m_side : 1);
  }

  /// A guarded kernel gets sizes that leave an overhang; any other gets whole blocks.
  std::uint64_t sizeFor(Measure measure, bool isGuarded) const {
    if (!m_traits.usesBlocks) return m_traits.usesThreads ? m_side : 8;
    if (m_traits.axes == 1 && (m_hasRows || count(Measure::Height) > 0))
      return isGuarded ? 40 : std::max<std::uint64_t>(m_side, 16);
    if (m_traits.axes == 1) return m_side == 1 ? 16 : 4 * m_side - (isGuarded ? m_side * 3 / 32 : 0);
    // Only a plain picture can be oblong: with more sizes, which belongs to which buffer is anyone's guess.
    const bool isOblong = count(Measure::Width) == 1 && count(Measure::Height) == 1 && count(Measure::Size) == 0;
    const std::uint64_t blocks = isOblong && (measure == Measure::Height || measure == Measure::Depth) ? 2 : 3;
    return m_side == 1 ? 2 * blocks : blocks * m_side - (isGuarded ? m_side / 2 : 0);
  }

  std::string valueFor(const KernelParameter& parameter) const {
    if (parameter.type.isFloating()) return "2.0";
    const Measure measure = measureOf(parameter);
    if (measure == Measure::None) return "1";
    const bool isGuarded = std::ranges::any_of(*m_kernel.parameters, [&](const KernelParameter& each) {
      return measureOf(each) != Measure::None && m_traits.guardsWith(each.name);
    });
    return std::to_string(sizeFor(measure, isGuarded));
  }

  std::string addConstant(const std::string& wanted, const std::string& value) {
    std::string name = m_namer.take(wanted);
    m_text += fmt::format("//@ {} = {}\n", name, value);
    return name;
  }

  void addSize(Measure measure, const std::string& name) {
    std::string& size = m_sizes.at(static_cast<std::size_t>(measure));
    if (size.empty()) size = name;
  }

  /// As the directives spell them. Empty unless each is a size parameter or a constant of the source.
  std::vector<std::string> sizesNamed(std::vector<std::string> names) const {
    for (std::string& name : names) {
      const auto parameter = m_numbers.find(name);
      if (parameter == m_numbers.end() ? !m_constants.contains(name) : cuda::measureOf(name) == Measure::None)
        return {};
      if (parameter != m_numbers.end()) name = parameter->second;
    }
    return names;
  }

  /// Each axis takes the bound of its index, else a parameter, else a macro or constant that the kernel uses, else a
  /// constant of its own.
  void chooseExtent() {
    for (const auto& [name, constant] : m_constants) {
      const Measure measure = cuda::measureOf(name);
      if (measure < Measure::Pitch && m_traits.usesBlocks && m_traits.guardsWith(name)) addSize(measure, name);
    }
    const auto& [width, height, depth, size] = m_sizes;
    m_isFlattened = m_traits.axes == 1 && size.empty() && !width.empty() && !height.empty();
    m_extent = sizesNamed(m_traits.bounds.ofThreads(m_traits.axes));
    m_isFlattened = m_isFlattened && m_extent.empty();
    if (!m_extent.empty()) return;
    for (int axis = 0; axis < (m_isFlattened ? 2 : m_traits.axes); ++axis) {
      std::string name = m_traits.axes == 1 && !size.empty() ? size : m_sizes.at(axis);
      for (const std::string* other : {&size, &width, &height}) name = name.empty() ? *other : name;
      if (name.empty()) {
        const char* wanted = m_traits.axes == 1 ? "n" : std::array{"width", "height", "depth"}.at(axis);
        name = addConstant(wanted, std::to_string(sizeFor(Measure::Size, false)));
      }
      m_extent.push_back(name);
    }
  }

  std::string addBuffer(const KernelParameter& parameter) {
    const PointerUse use = m_traits.useOf(parameter.name);
    std::vector<std::string> shape(m_extent.rbegin(), m_extent.rend());
    if (shape.size() == 1 && use.hasRows) shape.push_back(shape.front());
    const std::vector<std::string> ofThreads = shape;
    if (auto bounded = sizesNamed(m_traits.bounds.ofArray(parameter.name)); !bounded.empty() && m_blocks.empty())
      shape = std::move(bounded);
    if (shape.size() == 1 && m_traits.bounds.holdsOffsets(parameter.name)) shape.front() += " + 1";
    std::string type = elementTypeNamed(parameter.type.spelling) ? parameter.type.spelling : "";
    if (type.empty()) type = spellingOf(parameter.type.scalar);
    std::uint64_t units = use.channels;  // For each thread.
    if (parameter.type.scalar == Scalar::Other) {
      const std::uint32_t unit = parameter.type.bytes % 4 == 0 ? 4 : 1;
      if (unit == 4) type = parameter.type.spelling.starts_with("float") ? "float" : "int";
      units *= parameter.type.bytes / unit;
    }
    if (units > 1 && shape.size() == 3) {
      shape.back() += " * " + std::to_string(units);
    } else if (units > 1) {
      shape.push_back(std::to_string(units));
    }
    const bool isInput = parameter.isConst || !use.mayBeWritten;
    const bool isOutput = !isInput && use.isFilled && units == 1 && shape.size() == m_extent.size() &&
                          std::ranges::is_permutation(shape, ofThreads) && !m_isFlattened && m_blocks.empty() &&
                          parameter.type.scalar != Scalar::Other && m_traits.usesThreads;
    std::string name = m_namer.take(parameter.name);
    m_text += fmt::format("//@ {}{} {}[{}]{}\n", isInput ? "in  " : (isOutput ? "out " : ""), type, name,
                          fmt::join(shape, "]["), isInput ? " = i" : "");
    return name;
  }

  std::string configuration() const {
    const std::string sides = fmt::format("{}", fmt::join(std::vector(m_traits.axes, m_side), ", "));
    const std::string cover = fmt::format("cover({})", fmt::join(m_extent, m_isFlattened ? " * " : ", "));
    const std::string grid = !m_traits.usesBlocks ? "1" : m_blocks.empty() ? cover : m_blocks;
    std::string text = grid + ", " + (m_traits.axes > 1 ? "dim3(" + sides + ")" : sides);
    if (m_rows)
      text = fmt::format("dim3(cdiv({0}, {2}), cdiv({1}, {2})), dim3({2}, {3})", m_extent[0], m_extent[1], m_side,
                         *m_rows);
    for (const Array* shared : m_traits.sharedArrays) {
      if (shared->kind != ArrayKind::DynamicShared) continue;
      return fmt::format("{}, {} * {}", text, blockThreads(), shared->type.bytes);
    }
    return text;
  }

  static constexpr std::uint64_t kSmallestBlock = 32;  // A shorter array more likely has an element for each warp.

  const Kernel& m_kernel;
  KernelTraits m_traits;
  const SourceConstants& m_constants;
  Namer& m_namer;
  std::string m_text;
  std::uint64_t m_side = 1;             // Of the block, on each axis in use.
  std::optional<std::uint64_t> m_rows;  // Of the block, where they are fewer than those of its tile.
  std::string m_blocks;                 // The number of rows, where each block has one.
  bool m_hasRows = false;
  bool m_isFlattened = false;          // One axis of threads over a width and a height.
  std::array<std::string, 4> m_sizes;  // By Measure.
  std::vector<std::string> m_extent;
  std::map<std::string, std::string> m_numbers;  // The constant for each integer parameter.
};

bool canPropose(const Kernel& kernel) {
  return kernel.parameters && std::ranges::all_of(*kernel.parameters, [](const KernelParameter& parameter) {
           return parameter.isPointer || parameter.type.scalar != Scalar::Other;
         });
}

/// Empty where nothing sensible can be made up, as for a functor.
std::string proposeArgument(const Code& code, TokenRange parameter, const std::vector<Declarator>& parameters) {
  const bool isType = isAmong(code[parameter.begin], "class typename");
  const Declarator declarator = readDeclarator(code, parameter, !isType);
  if (!declarator.initializer.empty()) return code.spell(declarator.initializer);
  if (isType) {
    const auto isElement = [&](const Declarator& each) { return each.type == declarator.name && each.stars > 0; };
    return std::ranges::any_of(parameters, isElement) ? "float" : "";
  }
  if (declarator.type == "bool") return "true";
  if (!elementTypeNamed(declarator.type)) return "";
  const std::string name = plainName(declarator.name);
  const bool isBlock = name.find("block") != std::string::npos || name.find("threads") != std::string::npos;
  return isBlock ? "256" : (name.find("tile") != std::string::npos ? "16" : "1");
}

}  // namespace

std::vector<std::string> proposeInstances(const SourceFiles& sources, const Outline& outline) {
  std::vector<std::string> instances;
  for (const Declaration& kernel : outline) {
    if (kernel.kind != Declaration::Kind::Kernel || !kernel.isTemplate() || !kernel.body) continue;
    const Code& code = sources.files[kernel.file].code;
    std::vector<std::string> arguments;
    for (const TokenRange& parameter : code.split(*kernel.templateParameters)) {
      arguments.push_back(proposeArgument(code, parameter, parametersOf(sources, kernel)));
      if (arguments.back() == "256" && code.has(*kernel.body, "y")) arguments.back() = "16";
    }
    if (std::ranges::count(arguments, "") > 0) continue;
    instances.push_back(fmt::format("{}<{}>", kernel.qualifiedName(), fmt::join(arguments, ", ")));
  }
  return instances;
}

std::string proposeDirectives(const SourceFiles& sources, const Outline& outline, const Compiled& compiled,
                              const std::vector<Kernel>& kernels, const SourceConstants& constants) {
  Namer namer(constants);
  std::string text;
  for (const Kernel& kernel : kernels) {
    if (!canPropose(kernel)) continue;
    text +=
        KernelProposal(kernel, KernelTraits(sources, outline, compiled, kernel, constants), constants, namer).text();
  }
  return text;
}

}  // namespace gridlens::cuda
