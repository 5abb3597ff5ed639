#include "core/languages/cudalink/device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/limits.hpp"
#include "core/base/tiling.hpp"
#include "core/base/words.hpp"

namespace gridlens::cudalink {
namespace {

using Sizes = std::vector<std::uint64_t>;

constexpr std::size_t kMaxCalls = 256;

Dim3 tupleOf(const Sizes& sizes) {
  Dim3 tuple;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) tuple[static_cast<int>(axis)] = sizes[axis];
  return tuple;
}

/// CUDAFunction[2] and CUDAMemory[2] name what the device holds.
Term handle(const char* kind, std::size_t number) {
  return makeCall(symbol(kind), {{static_cast<std::int64_t>(number)}});
}

std::optional<std::size_t> numberOf(const Term& term, std::string_view kind, std::size_t count) {
  const Call* call = term.call(kind);
  if (!call || call->arguments.size() != 1 || !call->arguments[0].integer()) return std::nullopt;
  const auto number = static_cast<std::size_t>(*call->arguments[0].integer());
  return number < count ? std::optional(number) : std::nullopt;
}

bool hasReal(const Term& term) {
  return term.list() ? std::ranges::any_of(term.list()->arguments, hasReal) : !term.integer();
}

bool isRectangular(const Term& term, std::size_t rank) {
  if (rank == 0) return !term.list();
  return std::ranges::all_of(term.list()->arguments, [&](const Term& item) { return isRectangular(item, rank - 1); });
}

class Device {
 public:
  Device(const Source& source, const Contents& contents, Requests& requests)
      : m_source(source), m_contents(contents), m_requests(requests) {}

  std::optional<LinkAnswer> operator()(const Call& call) {
    const std::string_view name = call.head.name();
    const auto load = numberOf(call.head, "CUDAFunction", m_requests.loads.size());
    if (name == "NotebookDirectory" || name == "Directory") return LinkAnswer{textTerm({"."})};
    if (!load && !name.starts_with("CUDA")) return std::nullopt;
    if (std::ranges::count(call.arguments, pending().name(), &Term::name) > 0) throw ResultNeeded();
    if (load) return LinkAnswer{launch(*load, call), true};
    if (name == "CUDAFunctionLoad") {
      m_requests.loads.push_back(readLoad(call, m_source.file));
      return LinkAnswer{handle("CUDAFunction", m_requests.loads.size() - 1)};
    }
    if (name == "CUDAMemoryLoad" || name == "CUDAMemoryAllocate") return LinkAnswer{handle("CUDAMemory", memory(call))};
    if (name == "CUDAMemoryGet") {
      const auto array = call.arguments.size() == 1 ? memoryIn(call.arguments[0]) : std::nullopt;
      if (!array) throw Error("CUDAMemoryGet takes what CUDAMemoryLoad or CUDAMemoryAllocate gave");
      return LinkAnswer{valueOf(*array), true};
    }
    if (name == "CUDAQ") return LinkAnswer{truth(true)};
    if (isAmong(name,
                "CUDAMemoryUnload CUDAInformation CUDADriverVersion CUDAResourcesInformation CUDAResourcesInstall "
                "CUDACCompilers CUDAFunctionInformation CUDAMemoryInformation CUDAMemoryCopyToHost "
                "CUDAMemoryCopyToDevice"))
      return LinkAnswer{symbol("Null")};
    throw Error(fmt::format("gridlens does not provide {}; it runs the kernels that CUDAFunctionLoad loads", name));
  }

 private:
  std::optional<std::size_t> memoryIn(const Term& term) const {
    return numberOf(term, "CUDAMemory", m_requests.arrays.size());
  }

  Term valueOf(std::size_t array) const {
    const auto contents = m_contents(m_requests, array);
    return contents ? loadNumbers(m_requests.arrays[array], *contents) : pending();
  }

  std::size_t add(Array array) {
    const Count bytes =
        tupleOf({array.shape.begin(), array.shape.begin() + std::min<std::ptrdiff_t>(3, std::ssize(array.shape))})
            .volume();
    m_bytes += bytes > limits().memoryBytes ? Count{limits().memoryBytes} + 1 : array.bytes();
    if (m_bytes > limits().memoryBytes)
      throw Error(fmt::format("the lists passed so far need more than the {} bytes that --max-memory allows",
                              limits().memoryBytes));
    m_requests.arrays.push_back(std::move(array));
    return m_requests.arrays.size() - 1;
  }

  std::size_t upload(const Term& list, const ElementType& type, Role role, int line) {
    if (!list.list())
      throw Error(brief(list) + (list.call() ? " is no list: gridlens cannot evaluate it" : " is no list"));
    const std::size_t number = add({.role = role, .type = type, .shape = dimensionsOf(list), .line = line});
    Array& array = m_requests.arrays[number];
    if (!isRectangular(list, array.shape.size())) throw Error("the rows of " + brief(list) + " differ in length");
    auto bytes = std::make_shared<Bytes>(array.bytes());
    storeNumbers(list, type, bytes->data());
    array.contents = std::move(bytes);
    return number;
  }

  std::size_t memory(const Call& call) {
    Terms given;
    bool isSingle = false;
    for (const Term& argument : call.arguments) {
      if (argument.call("Rule"))
        isSingle |= toString(argument) == "TargetPrecision -> Single";
      else
        given.push_back(argument);
    }
    const bool allocates = call.head.name() == "CUDAMemoryAllocate";
    if (!allocates && given.size() == 1) given.push_back(symbol(hasReal(given[0]) ? "Real" : "Integer"));
    const auto type = given.size() == 2 ? typeNamed(given[allocates ? 0 : 1], isSingle) : std::nullopt;
    if (!type)
      throw Error(allocates ? "write CUDAMemoryAllocate[type, dimensions]" : "write CUDAMemoryLoad[list, type]");
    if (!allocates) return upload(given[0], *type, Role::None, call.line);
    return add(
        {.type = *type, .shape = sizesOf(given[1], "the dimensions"), .startsUninitialized = true, .line = call.line});
  }

  void pass(const ArgumentSpec& spec, const Term& value, std::string text, Launch& launch) {
    if (spec.kind == ArgumentSpec::Kind::SharedMemory) {
      if (!value.integer() || *value.integer() < 0 || *value.integer() > INT32_MAX)
        throw Error(brief(value) + " is no size of shared memory");
      launch.sharedBytes += *value.integer() * spec.type.bytes;
      launch.sharedText = std::move(text);
      return;
    }
    Argument argument{.type = spec.type, .text = std::move(text)};
    if (spec.kind == ArgumentSpec::Kind::Number) {
      if (value.list()) throw Error(brief(value) + " is a list");
      argument.bytes.resize(spec.type.bytes);
      storeNumbers(value, spec.type, argument.bytes.data());
    } else {
      argument.array = memoryIn(value) ? *memoryIn(value) : upload(value, spec.type, spec.role, launch.line);
      const auto rank = std::ssize(m_requests.arrays[*argument.array].shape);
      if (spec.rank.value_or(rank) != rank) throw Error(fmt::format("{} has rank {}", brief(value), rank));
    }
    launch.arguments.push_back(std::move(argument));
  }

  /// Without a thread count, the list with the most elements in its first two dimensions is tiled.
  Sizes largestList(const Launch& launch) const {
    Sizes best;
    const auto weight = [](const Sizes& sizes) { return std::pair(tupleOf(sizes).volume(), sizes[0]); };
    for (const Argument& argument : launch.arguments) {
      if (!argument.array) continue;
      Sizes sizes = m_requests.arrays[*argument.array].shape;
      sizes.resize(std::min<std::size_t>(sizes.size(), 2));
      if (best.empty() || weight(sizes) > weight(best)) best = sizes;
    }
    if (best.empty() || tupleOf(best).volume() == 0)
      throw Error("no list with elements says how many threads to launch: add that number as the last argument");
    return best;
  }

  void tile(const Load& load, const Sizes& threads, bool isGiven, Launch& launch) {
    if (threads.size() > load.block.size())
      throw Error(fmt::format("{} {} more axes than the block, {}; {}",
                              isGiven ? "the thread count" : "the largest list, of",
                              sizesText(threads) + (isGiven ? " has" : ", has"), sizesText(load.block),
                              isGiven ? "give the block as many" : "add the number of threads as the last argument"));
    launch.block = tupleOf(load.block);
    launch.extent = tupleOf(threads);
    launch.grid = ceilingGrid(*launch.extent, launch.block);
    if (std::exchange(launch.grid.z, 1) > 1)
      m_requests.warnings.push_back(
          {fmt::format("the grid's z stays 1, so only {} of the {} layers get threads", launch.block.z, threads[2]),
           m_source.file, launch.line, 0, Severity::Warning});
    launch.usesCover = true;
    launch.blockText = sizesText(load.block);
    launch.gridText = sizesText(threads);
  }

  Term launch(std::size_t number, const Call& call) {
    if (m_requests.calls.size() == kMaxCalls)
      throw Error(fmt::format("a snippet may make {} kernel calls at most", kMaxCalls));
    const Load& load = m_requests.loads[number];
    const Terms& given = call.arguments;
    const std::size_t count = load.specs.size();
    if (given.size() != count && given.size() != count + 1)
      throw Error(fmt::format("{} takes {} and perhaps a thread count, but is given {}", load.kernel,
                              counted(count, "argument"), given.size()));
    KernelCall made{number, {.kernel = load.kernel, .line = call.line}, call.spans};
    const bool hasThreadCount = given.size() > count;
    std::vector<std::pair<Term, std::size_t>> outputs;
    for (std::size_t at = 0; at < count; ++at) {
      const ArgumentSpec& spec = load.specs[at];
      try {
        pass(spec, given[at], call.spans.empty() ? brief(given[at]) : std::string(call.spans[at].in(m_source.text)),
             made.launch);
      } catch (const Error& error) {
        throw Error(fmt::format("argument {} of {} must be {}, but {}", at + 1, load.kernel, spec.text,
                                error.diagnostics().front().message));
      }
      if (spec.kind == ArgumentSpec::Kind::List && spec.role != Role::In)
        outputs.emplace_back(given[at], *made.launch.arguments.back().array);
    }
    tile(load, hasThreadCount ? sizesOf(given.back(), "the thread count") : largestList(made.launch), hasThreadCount,
         made.launch);
    made.launch.isExtentImplied = !hasThreadCount;
    m_requests.calls.push_back(std::move(made));

    Terms results;
    for (const auto& [value, array] : outputs) {
      results.push_back(memoryIn(value) ? value : valueOf(array));
      if (results.back().name() == pending().name()) return pending();
    }
    return makeList(std::move(results));
  }

  const Source& m_source;
  const Contents& m_contents;
  Requests& m_requests;
  Count m_bytes = 0;
};

}  // namespace

void playSnippet(const Source& source, const Contents& contents, Requests& requests, std::string& output,
                 const std::stop_token& stop, const LineListener& listener) {
  evaluateSnippet(source, Device(source, contents, requests), output, stop, listener);
}

std::string sizesText(const std::vector<std::uint64_t>& sizes) {
  std::string text;
  for (const std::uint64_t size : sizes) appendListed(text, std::to_string(size));
  return sizes.size() == 1 ? text : "{" + text + "}";
}

}  // namespace gridlens::cudalink
