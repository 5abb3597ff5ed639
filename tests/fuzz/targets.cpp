#include "tests/fuzz/targets.hpp"

#include <array>
#include <stdexcept>

#include "core/base/encoding.hpp"
#include "core/compiler/device_code.hpp"
#include "core/directives/data/formats.hpp"
#include "core/directives/language.hpp"
#include "core/directives/rewrite.hpp"
#include "core/languages/asr/kernel_code.hpp"
#include "core/languages/asr/proposal.hpp"
#include "core/languages/cuda/probes.hpp"
#include "core/languages/cudalink/call_sites.hpp"
#include "core/languages/cudalink/device.hpp"
#include "core/languages/cudalink/kernel_text.hpp"
#include "core/ptx/printer.hpp"

namespace gridlens::fuzz {
namespace {

/// In a folder that does not exist, so that the input finds no header and no data file beside it.
Source sourceOf(const char* name, std::string_view input) {
  return {.file = std::string("/nonexistent/") + name, .text = decodeText(input).text};
}

/// One step's refusal need not end the others.
template <class Step>
void attempt(Step step) {
  try {
    step();
  } catch (const Error&) {
    return;
  }
}

void readDirectives(std::string_view input) {
  const Source source = sourceOf("input", input);
  const std::string& text = source.text;
  blankDirectives(text);
  Experiment experiment = evaluateExperiment(source);
  attempt([&] { fillArrays(experiment); });
  attempt([&] { applyEdits(text, setBlock(text, 0, "16x4")); });
  attempt([&] { applyEdits(text, setCeiling(text, 0, true, {100})); });
  attempt([&] { applyEdits(text, setConstant(text, "n", "7")); });
  attempt([&] { applyEdits(text, changeBuffer(text, "a", {.name = "renamed", .shape = {"4"}})); });
}

/// In every place where an expression may stand, and in both dialects.
void readExpression(std::string_view input) {
  const std::string text = decodeText(input).text;
  const std::array<std::string, 5> uses{"x = " + text, "int b[3][5] = " + text, "double b[7] = " + text,
                                        "k<<<" + text + ", 32>>>(" + text + ")", "k[" + text + "](a, B=" + text + ")"};
  for (const std::string& use : uses) {
    for (const auto& [head, marker] :
         {std::pair{"#define N (n + 3)\nconst int M = 5;\n", "//@ "}, {"import triton\n", "#@ "}}) {
      attempt([&, head = head, marker = marker] {
        std::string whole = head;
        for (const std::string& line : {std::string("n = 1000"), std::string("float a[4][4] = i"), use})
          whole.append(marker).append(line).append("\n");
        Experiment experiment = evaluateExperiment(sourceOf("input", whole));
        fillArrays(experiment);
      });
    }
  }
}

/// What reads CUDA C++ before the compiler does.
void readCuda(std::string_view input) {
  const Source source = sourceOf("input.cu", input);
  const auto tree = syntax::parse(compilerInput(source));
  applyEdits(deviceCodeOf(*tree).texts.front(), cuda::Probes(*tree).edits().front());
}

void readPtx(std::string_view input) {
  const ptx::Module module = ptx::parse(std::string(input));
  for (const ptx::Variable& variable : module.variables) toString(variable);
  for (const ptx::Function& function : module.functions) {
    for (const ptx::Instruction& instruction : function.body) {
      toString(instruction);
      module.placeIn(1, instruction.location);
    }
  }
}

void readCudaLink(std::string_view input) {
  const Source source = sourceOf("input.wl", input);
  cudalink::Requests requests;
  std::string output;
  const auto unchanged = [](const cudalink::Requests& soFar, std::size_t array) {
    return soFar.arrays[array].contents;
  };
  attempt([&] { cudalink::playSnippet(source, unchanged, requests, output, {}); });
  attempt([&] { cudalink::kernelTextOf(source, requests.loads, cudalink::SourceFiles::Included); });
  cudalink::CallSites(source).set(0, cudalink::CallSites::Size::Threads, "8x8");
}

void readAsr(std::string_view input) {
  const Source source = sourceOf("input.asr", input);
  const asr::Unit unit(source.text);
  attempt([&] { asr::translateKernels(unit, unit.kernels(), asr::Tapping::None); });
  attempt([&] { asr::translateKernels(unit, unit.kernels(), asr::Tapping::Values); });
  Source proposed = source;
  proposed.text += '\n' + asr::propose(unit, {}).directives;
  evaluateExperiment(proposed);
}

template <void (*Load)(std::string_view, const data::Destination&)>
void readData(std::string_view input) {
  for (const ElementType& type : {ElementType{Scalar::F64, 8}, {Scalar::U8, 1}, {Scalar::I64, 8}}) {
    for (const data::Shape& shape : {data::Shape{2, 3}, {6}, {0}}) {
      const Array array{.name = "a", .type = type, .shape = shape};
      std::vector<std::byte> elements(array.bytes());
      attempt([&] { Load(input, {array, elements.data(), {}}); });
    }
  }
}

}  // namespace

std::span<const Target> targets() {
  static constexpr auto kTargets = std::to_array<Target>({{"directives", readDirectives},
                                                          {"expressions", readExpression},
                                                          {"cuda", readCuda},
                                                          {"ptx", readPtx},
                                                          {"cudalink", readCudaLink},
                                                          {"asr", readAsr},
                                                          {"npy", readData<data::loadNpy>, false},
                                                          {"csv", readData<data::loadTable>},
                                                          {"executor", runModule}});
  return kTargets;
}

}  // namespace gridlens::fuzz
