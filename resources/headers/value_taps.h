// `explain` wraps the parts of index expressions in `tap`, which hands each value to the replay through an
// instruction that has no other effect. The tag's layout is mirrored in core/queries/explain/thread_trace.cpp.
#pragma once
#include <probes.h>

namespace __gridlens {

enum TapKind { Signed, Unsigned, Truth, Real, Address };

template <class T> struct Unreferenced { using type = T; };
template <class T> struct Unreferenced<T&> { using type = T; };
template <class T>
concept Record = __is_class(typename Unreferenced<T>::type) || __is_union(typename Unreferenced<T>::type);

template <unsigned Node, Record T> __forceinline__ constexpr T&& tap(T&& value) { return static_cast<T&&>(value); }

#define __GRIDLENS_EMIT(kind, bytes, bits)                                     \
  asm volatile("{ .reg .b64 %%gridlens_tap; xor.b64 %%gridlens_tap, %0, %1; }" \
               : : "l"(bits), "n"((size_t)(bytes) << 32 | (size_t)(kind) << 28 | Node))

// By value, so that an element of memory is read once, as it is without the tap.
template <unsigned Node, class T> requires(!Record<T>) __forceinline__ constexpr T tap(T value) {
  if (!__builtin_is_constant_evaluated()) {
    constexpr Scalar scalar = scalarOf<T>();
    if constexpr (requires { sizeof(*value); value + 1; }) {
      __GRIDLENS_EMIT(Address, sizeof(*value), (size_t)value);
    } else if constexpr (requires { static_cast<const volatile void*>(value); }) {
      __GRIDLENS_EMIT(Address, 1, (size_t)(const volatile void*)value);
    } else if constexpr (scalar == F32 || scalar == F64) {
      __GRIDLENS_EMIT(Real, sizeof(T), __double_as_longlong(value));
    } else if constexpr (scalar != Other) {
      __GRIDLENS_EMIT(scalar == Bool ? Truth : (scalar - I8) % 2 ? Unsigned : Signed, sizeof(T), (long long)value);
    }
  }
  return value;
}
#undef __GRIDLENS_EMIT

}  // namespace __gridlens
