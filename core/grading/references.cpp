#include "core/grading/references.hpp"

#include <algorithm>
#include <ranges>

#include "core/directives/experiment.hpp"
#include "core/grading/answer_code.hpp"

namespace gridlens::grading {
namespace {

NameSet writableBuffersOf(const LaunchDirective& launch, const Directives& directives) {
  NameSet given;
  addNames(launch.textOf(launch.argumentSpan), given);
  std::erase_if(given, [&](const std::string& name) {
    const auto buffer = std::ranges::find(directives.buffers, name, &BufferDirective::name);
    return buffer == directives.buffers.end() || buffer->role == Role::In;
  });
  return given;
}

}  // namespace

References referencesOf(const Directives& directives) {
  NameSet needed;
  NameSet judged;
  for (const ExpectDirective& expectation : directives.expectations) {
    for (std::string& buffer : finalBuffersOf(expectation.value)) needed.insert(std::move(buffer));
    judged.insert(expectation.name);
  }
  References references;
  NameSet shared;  // Between a judged launch and what comes after it.
  for (const LaunchDirective& launch : std::views::reverse(directives.launches)) {
    NameSet given = writableBuffersOf(launch, directives);
    if (overlap(given, judged)) {
      references.judged.insert(plainNameOf(launch.kernel));
      for (const std::string& name : given)
        if (needed.contains(name) && !judged.contains(name)) shared.insert(name);
    } else if (overlap(given, needed)) {
      references.kernels.insert(plainNameOf(launch.kernel));
      std::ranges::set_intersection(given, shared, std::inserter(references.inputs, references.inputs.end()));
      needed.merge(given);
    }
  }
  for (const BufferDirective& buffer : directives.buffers)
    if (buffer.init && shared.contains(buffer.name)) references.inputs.insert(buffer.name);
  return references;
}

}  // namespace gridlens::grading
