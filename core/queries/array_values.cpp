#include "core/queries/array_values.hpp"

#include <algorithm>
#include <cmath>

#include "core/engine/cpu/layout.hpp"
#include "core/engine/replay.hpp"
#include "core/model/resumption.hpp"

namespace gridlens {
namespace {

std::span<const std::byte> initialiserOf(const ptx::Module& module, const std::string& name) {
  const auto find = [&](const std::vector<ptx::Variable>& variables) {
    const auto found = std::ranges::find(variables, name, &ptx::Variable::name);
    return found == variables.end() ? std::span<const std::byte>() : std::span(found->initial);
  };
  for (const ptx::Function& function : module.functions)
    if (const auto own = find(function.variables); !own.empty()) return own;
  return find(module.variables);
}

ArrayValues firstValues(const LaunchPlan& plan, std::size_t index) {
  const Array& array = plan.arrays[index];
  ArrayValues values{array.contents};
  if (!array.contents || array.contents->size() < array.bytes()) {
    const auto given = array.contents ? array.contents->span() : initialiserOf(*plan.module, array.ptxName);
    const auto padded = std::make_shared<Bytes>(array.bytes());
    std::copy_n(given.begin(), std::min(given.size(), padded->size()), padded->data());
    values.contents = padded;
  }
  if (array.startsUninitialized) values.defined = writtenIn(plan.resumed.get(), array, index);
  return values;
}

class EarlierWrites final : public Observer {
 public:
  EarlierWrites(ValueFollower& follower, std::size_t array) : m_follower(follower), m_array(array) {}

  bool watches(std::size_t array) const override { return array == m_array; }
  void accessed(const WarpAccess& access) override {
    if (access.array == m_array && access.form.kind != AccessKind::Read) m_follower.follow(access);
  }

 private:
  ValueFollower& m_follower;
  std::size_t m_array;
};

}  // namespace

std::shared_ptr<Bytes> writtenIn(const Resumption* state, const Array& array, std::size_t index) {
  auto elements = std::make_shared<Bytes>(array.elements());
  const Bytes* granules = state && index < state->arrays.size() ? state->arrays[index].written.get() : nullptr;
  const unsigned shift = cpu::granuleShiftOf(array.type);
  for (std::uint64_t element = 0; granules && element < elements->size(); ++element)
    if (const std::uint64_t granule = element * array.type.bytes >> shift; granule < granules->size())
      elements->data()[element] = granules->data()[granule];
  return elements;
}

void ValueRange::include(const ElementType& type, const std::byte* value) {
  const double amount = value != nullptr ? valueAt(type, value) : NAN;
  if (!std::isfinite(amount)) return;
  if (amount < low) std::tie(low, lowest) = std::pair(amount, value);
  if (amount > high) std::tie(high, highest) = std::pair(amount, value);
}

ValueFollower::ValueFollower(const Array& array, const ArrayValues& start)
    : m_elementBytes(array.type.bytes),
      m_contents(start.contents ? std::make_shared<Bytes>(start.contents->span())
                                : std::make_shared<Bytes>(array.bytes())) {
  if (!start.contents)
    m_defined = std::make_shared<Bytes>(array.elements());
  else if (start.defined)
    m_defined = std::make_shared<Bytes>(start.defined->span());
}

void ValueFollower::follow(const WarpAccess& write) {
  if (write.values == nullptr) return;
  const std::size_t bytes = write.form.bytes;
  for (const unsigned lane : EachLane{write.inside}) {
    const auto offset = static_cast<std::size_t>(write.offsets[lane]);
    if (offset + bytes > m_contents->size()) continue;
    std::copy_n(write.values + lane * bytes, bytes, m_contents->data() + offset);
    if (!m_defined) continue;
    const std::size_t end = std::min((offset + bytes - 1) / m_elementBytes + 1, m_defined->size());
    for (std::size_t element = offset / m_elementBytes; element < end; ++element)
      m_defined->data()[element] = std::byte{1};
  }
}

bool isWrittenIn(const Run& run, std::size_t first, std::size_t end, std::size_t array) {
  return std::ranges::any_of(std::span(run.launches).subspan(first, end - first), [&](const LaunchResult& each) {
    return std::ranges::count(each.arraysWritten, array) > 0;
  });
}

ArrayValues valuesBefore(const Run& run, std::size_t launch, std::size_t array, const std::stop_token& stop) {
  const Array& described = run.plan->arrays[array];
  if (described.isShared()) return {};
  if (!isWrittenIn(run, launch, run.launches.size(), array)) return valuesAfterRun(run, array);
  ArrayValues first = firstValues(*run.plan, array);
  if (!isWrittenIn(run, 0, launch, array)) return first;
  LaunchPlan earlier = *run.plan;
  earlier.launches.resize(launch);
  ValueFollower follower(described, first);
  EarlierWrites writes(follower, array);
  replay(earlier, run.options, writes, stop);
  return follower.values();
}

ArrayValues valuesAfterRun(const Run& run, std::size_t array) {
  const Array& described = run.plan->arrays[array];
  ArrayValues values{run.arrays.at(array).contents};
  if (!described.startsUninitialized) return values;
  values.defined = run.arrays[array].written;
  if (!values.defined && run.left) values.defined = writtenIn(run.left.get(), described, array);
  return values;
}

}  // namespace gridlens
