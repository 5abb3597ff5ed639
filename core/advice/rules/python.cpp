#include <fmt/core.h>

#include <algorithm>

#include "core/advice/rules/rules.hpp"
#include "core/compiler/python_tree.hpp"

namespace gridlens::advice {
namespace {

/// The nodes that start on a finding's line.
class Line {
 public:
  Line(const Finding& finding, const LaunchPlan& plan)
      : m_tree(syntax::parsePython(plan.file, plan.source)), m_number(finding.line) {}

  std::vector<const syntax::Node*> find(syntax::Kind kind) const {
    std::vector<const syntax::Node*> nodes = m_tree->root().all(kind);
    std::erase_if(nodes, [&](const syntax::Node* node) { return node->line != m_number; });
    return nodes;
  }
  /// Whether it adds to an element of the array, and reads no other. In shared memory that must be a fixed one.
  bool addsTo(const std::string& array, bool isShared) const {
    return std::ranges::any_of(find(syntax::Kind::Assignment), [&](const syntax::Node* assignment) {
      const syntax::Node& target = (*assignment)[0];
      const syntax::Node& value = *assignment->children.back();
      const auto isOther = [&](const syntax::Node* each) {
        return (*each)[0].name == array && spell(*each) != spell(target);
      };
      const bool isSpelledOut = value.is(syntax::Kind::Binary, "+") && spell(value[0]) == spell(target);
      return target.is(syntax::Kind::Subscript) && (assignment->name == "+=" || isSpelledOut) &&
             (!isShared || target[1].value) && std::ranges::none_of(value.all(syntax::Kind::Subscript), isOther);
    });
  }
  std::string spell(const syntax::Node& node) const { return m_tree->spell(node); }

 private:
  std::shared_ptr<const syntax::Tree> m_tree;
  int m_number;
};

std::string numbaGuard(const Finding& finding, const Line& line) {
  auto subscripts = line.find(syntax::Kind::Subscript);
  std::erase_if(subscripts,
                [&](const syntax::Node* each) { return !(*each)[0].is(syntax::Kind::Name, finding.buffer); });
  const auto axes = subscripts.size() == 1 ? syntax::itemsOf((*subscripts[0])[1]) : std::vector<const syntax::Node*>();
  if (axes.empty() || std::ranges::count(axes, "slice", &syntax::Node::name) != 0)
    return "Numba checks no bounds on a GPU: compare each index with the size of its axis before this line.";
  std::string test;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const std::string index = line.spell(*axes[axis]);
    if (index.find_first_not_of("-0123456789") == std::string_view::npos) continue;
    test += fmt::format("{}{}{} < {}.shape[{}]", test.empty() ? "" : " and ",
                        index.find('-') == std::string_view::npos ? "" : "0 <= ", index, finding.buffer, axis);
  }
  if (test.empty()) return "Numba checks no bounds on a GPU, and indices count from 0.";
  return fmt::format("Numba checks no bounds on a GPU. Guard every axis: if {}:", test);
}

bool staysInBlock(const Finding& finding) {
  return finding.other && finding.other->thread.block == finding.first->block;
}

std::string numbaHint(const Finding& finding, const Line& line, const std::optional<Array>& array) {
  const bool isShared = array && array->isShared();
  switch (finding.kind) {
    case FindingKind::OutOfBounds:
      if (!array || array->kind != ArrayKind::DynamicShared) return numbaGuard(finding, line);
      return "Its size comes from the launch, in bytes and after the stream: kernel[griddim, blockdim, 0, bytes].";
    case FindingKind::Race:
      if (!finding.other) return {};
      if (finding.other->line != finding.line && staysInBlock(finding))
        return "Put cuda.syncthreads() between the two lines, where every thread of the block reaches it.";
      return line.addsTo(finding.buffer, isShared)
                 ? fmt::format("+= is a read and then a write: use cuda.atomic.add({}, index, value).", finding.buffer)
                 : "";
    case FindingKind::UninitializedRead:
      return isShared ? "cuda.shared.array holds rubbish at first: fill it, then call cuda.syncthreads()."
                      : "A new array holds rubbish at first: fill it, or use cuda.to_device(np.zeros(…)).";
    case FindingKind::Unwritten: return "If the grid is too small, round it up: (n + threads - 1) // threads.";
    case FindingKind::BarrierDivergence: return "Every thread of the block must reach the same cuda.syncthreads().";
    default: return {};
  }
}

/// CuPy's own kernels, and those that it writes round the user's lines, are run as Python's too.
bool isOfCupy(const LaunchPlan& plan) {
  return plan.isLibrary ||
         std::ranges::any_of(plan.module->files, [](const auto& file) { return file.second.ends_with("/cupy.cu"); });
}

std::string cupyHint(const Finding& finding, bool isShared) {
  switch (finding.kind) {
    case FindingKind::OutOfBounds:
      return "CuPy checks no index in a kernel: compare it with the array's size before this line.";
    case FindingKind::UninitializedRead:
      return isShared ? "jit.shared_memory holds rubbish at first: fill it, then call jit.syncthreads()."
                      : "cp.empty holds rubbish at first. If an earlier kernel should have filled it, check that "
                        "kernel's grid and guard; otherwise use cp.zeros.";
    case FindingKind::BarrierDivergence: return "Every thread of the block must reach the same jit.syncthreads().";
    default: return {};
  }
}

std::string tritonHint(const Finding& finding, const Line& line) {
  const bool isRead = finding.access == AccessKind::Read;
  switch (finding.kind) {
    case FindingKind::OutOfBounds: {
      const auto hasNoMask = [&](const syntax::Node* call) {
        return call->name == (isRead ? "load" : "store") && !syntax::argumentOf(*call, isRead ? 1 : 2, "mask");
      };
      if (std::ranges::none_of(line.find(syntax::Kind::Call), hasNoMask))
        return fmt::format("The mask must be false for every offset outside {}.", finding.buffer);
      return fmt::format("This {} has no mask, so a program touches its whole tile: pass mask=offsets < size.",
                         isRead ? "tl.load" : "tl.store");
    }
    case FindingKind::Race:
      return staysInBlock(finding)
                 ? "The threads of a program are not in step: put tl.debug_barrier() between a store and a load of it."
                 : "Programs run in no order: give each its own offsets with tl.program_id, or use tl.atomic_add.";
    case FindingKind::Unwritten:
      return "Either a mask leaves them out or there are too few programs: round the grid up with triton.cdiv.";
    default: return {};
  }
}

}  // namespace

Remedies numbaMistake(const Suspect& suspect, const Finding& finding) {
  const std::optional<Array> array = suspect.arrayOf(finding);
  return {{.hint = isOfCupy(suspect.plan) ? cupyHint(finding, array && array->isShared())
                                          : numbaHint(finding, Line(finding, suspect.plan), array),
           .proof = Proof::Evident}};
}

Remedies tritonMistake(const Suspect& suspect, const Finding& finding) {
  return {{.hint = tritonHint(finding, Line(finding, suspect.plan)), .proof = Proof::Evident}};
}

}  // namespace gridlens::advice
