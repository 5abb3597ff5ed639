#include "core/model/traffic.hpp"

#include <algorithm>

namespace gridlens {
namespace {

using Place = Request::Place;

Cost sectorCost(const Request& request) {
  std::array<Place, kWarpSize> places;
  std::size_t count = 0;
  for (const unsigned lane : EachLane{request.lanes}) places[count++] = request.places[lane];
  if (!std::is_sorted(places.begin(), places.begin() + count)) std::sort(places.begin(), places.begin() + count);

  std::uint64_t sectors = 0;
  std::uint64_t bytes = 0;
  for (std::size_t each = 0; each < count; ++each) {
    if (each > 0 && places[each] == places[each - 1]) continue;
    bytes += request.site.bytes;
    sectors += each == 0 || places[each].roundedDown(kSectorBytes) != places[each - 1].roundedDown(kSectorBytes);
  }
  return {1, sectors, std::min(sectors, (bytes + kSectorBytes - 1) / kSectorBytes)};
}

bool agreesWithPartners(const Request& request, unsigned distance) {
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const LaneMask pair = laneBit(lane) | laneBit(lane ^ distance);
    if ((request.lanes & pair) == pair && request.places[lane] != request.places[lane ^ distance]) return false;
  }
  return true;
}

/// A wavefront carries 128 bytes, so wide accesses go a half or a quarter of a warp at a time. A load whose lanes
/// come in equal pairs takes twice as many.
unsigned lanesServedTogether(const Request& request) {
  if (request.site.bytes <= kBankBytes) return kWarpSize;
  const bool isPaired =
      request.site.operation == Operation::Load && (agreesWithPartners(request, 1) || agreesWithPartners(request, 2));
  return kBanks * kBankBytes / request.site.bytes * (isPaired ? 2 : 1);
}

struct Service {
  std::array<unsigned, kWarpSize> wavefronts{};
  Cost cost{.requests = 1};
};

/// Accesses are aligned, so two that share any bank share their first.
Service serve(const Request& request) {
  Service service;
  const unsigned together = lanesServedTogether(request);
  const bool sharesWords = request.site.operation != Operation::Atomic;
  for (unsigned first = 0; first < kWarpSize; first += together) {
    const LaneMask group = request.lanes & laneRange(first, together);
    if (group == 0) continue;
    const auto earlier = static_cast<unsigned>(service.cost.units);
    std::array<LaneMask, kBanks> queues{};  // The first lane for each of a bank's words.
    for (const unsigned lane : EachLane{group}) {
      const Place word = request.places[lane].roundedDown(kBankBytes);
      LaneMask& queue = queues[word.bank()];
      unsigned turn = 0;
      for (const unsigned other : EachLane{queue}) {
        if (sharesWords && request.places[other].roundedDown(kBankBytes) == word) break;
        ++turn;
      }
      if (turn == static_cast<unsigned>(std::popcount(queue))) queue |= laneBit(lane);
      service.wavefronts[lane] = earlier + turn;
      service.cost.units = std::max<std::uint64_t>(service.cost.units, earlier + turn + 1);
    }
    ++service.cost.leastUnits;
  }
  return service;
}

}  // namespace

const char* toString(Operation operation) {
  static constexpr std::array kNames{"load", "store", "atomic", "copy"};
  return kNames.at(static_cast<std::size_t>(operation));
}

Cost& Cost::operator+=(const Cost& other) {
  requests += other.requests;
  units += other.units;
  leastUnits += other.leastUnits;
  return *this;
}

Cost costOf(const Request& request) { return request.site.isShared ? serve(request).cost : sectorCost(request); }

std::array<unsigned, kWarpSize> wavefrontsOf(const Request& request) { return serve(request).wavefronts; }

std::size_t costliestOf(const std::vector<Request>& requests) {
  return std::ranges::max_element(requests, {}, [](const Request& each) { return costOf(each).excess(); }) -
         requests.begin();
}

Cost LaunchTraffic::total(bool isShared) const {
  Cost sum;
  for (const Operation operation : kOperations) sum += total(isShared, operation);
  return sum;
}

Cost LaunchTraffic::total(bool isShared, Operation operation) const {
  Cost sum;
  for (const SiteTraffic& each : sites)
    if (each.site.isShared == isShared && each.site.operation == operation) sum += each.cost;
  return sum;
}

const SiteTraffic* LaunchTraffic::mostWasteful(int line) const {
  const SiteTraffic* worst = nullptr;
  for (const SiteTraffic& each : sites)
    if ((line == 0 || each.site.line == line) && (!worst || each.cost.excess() > worst->cost.excess())) worst = &each;
  return worst;
}

}  // namespace gridlens
