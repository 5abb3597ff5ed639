#include "core/scenes/palette.hpp"

namespace gridlens::scenes {

unsigned strokesOf(Mark mark) {
  switch (mark) {
    case Mark::OutOfBounds:
    case Mark::BesideRow:
    case Mark::Overhang: return kRising;
    case Mark::RowOverrun: return kRising | kAcross;
    case Mark::SuspectCall: return kFalling | kDown;
    case Mark::Undefined: return kDown;
    case Mark::Race:
    case Mark::Faulting: return kRising | kFalling;
    case Mark::RedundantWrite: return kAcross;
    case Mark::UninitializedRead: return kDown;
    case Mark::InputWritten: return kAcross | kDown;
    case Mark::WrongResult: return kFalling;
    case Mark::Misaligned: return kFalling | kAcross;
    default: return kDots;
  }
}

std::optional<Rgb> ownInkOf(Mark mark, bool isOnDark) {
  const auto pick = [&](Rgb light, Rgb dark) { return isOnDark ? dark : light; };
  switch (mark) {
    case Mark::BesideRow: return pick(0xa874d9, 0x9a7fc0);
    case Mark::RowOverrun: return pick(0x7a1fc2, 0xcf9bff);
    case Mark::Undefined:
    case Mark::UninitializedRead: return pick(0xb5127a, 0xff8ad0);
    case Mark::WrongResult: return pick(0xc25400, 0xffa35c);
    case Mark::InputWritten: return pick(0x6b3a16, 0xd2a679);
    case Mark::Misaligned: return pick(0x00696b, 0x5fd3d6);
    default: return std::nullopt;
  }
}

}  // namespace gridlens::scenes
