#pragma once

#include "core/device/call.hpp"

// The host writes pinned and managed memory unseen. Where it has filled new memory with a word that stands for no
// value, the elements that hold anything else are the written ones.

namespace gridlens::hosted {

/// Looks through the child's bytes in this part of an allocation, if any of it may still be blank.
void learnHostWrites(Channel& channel, Allocation& allocation, std::uint64_t offset, std::uint64_t bytes);
/// The same for all of it, when its contents have just been fetched.
void learnHostWrites(Allocation& allocation);
/// The host reads such memory unseen too, so the report names what a launch has left blank.
void noteBlanksLeft(Record& record, const Allocation& allocation);

}  // namespace gridlens::hosted
