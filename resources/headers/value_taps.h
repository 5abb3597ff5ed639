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

// The count of divergent warps wraps conditions in these. The last instruction of each hands the replay the lanes that
// go one way, the lanes that are here, and the condition's number: see core/queries/hardware/divergence.cpp.
#define __GRIDLENS_COMPARE(how, value)                                                                       \
  asm volatile("{ .reg .pred %%gridlens_true; .reg .b32 %%gridlens_way, %%gridlens_here, %%gridlens_condition;" \
               "activemask.b32 %%gridlens_here;" how ", %%gridlens_here;"                                    \
               "mad.lo.u32 %%gridlens_condition, %%gridlens_way, %%gridlens_here, %1; }"                     \
               : : "r"(value), "n"(Node))

template <unsigned Node> __forceinline__ constexpr bool tapCondition(bool holds) {
  if (!__builtin_is_constant_evaluated())
    __GRIDLENS_COMPARE("setp.ne.u32 %%gridlens_true, %0, 0; vote.sync.ballot.b32 %%gridlens_way, %%gridlens_true", (int)holds);
  return holds;
}

// Of a switch. `wayOf` numbers the places that its labels lead to.
template <unsigned Node, class T, class Ways> __forceinline__ constexpr T tapChoice(T value, Ways wayOf) {
  if (!__builtin_is_constant_evaluated()) {
    const int way = wayOf(value);
    __GRIDLENS_COMPARE("match.any.sync.b32 %%gridlens_way, %0", way);
  }
  return value;
}
#undef __GRIDLENS_COMPARE

// The value in `if (As name = value)`. `As` is void for `auto`.
template <unsigned Node, class As, class T> constexpr T tapDeclared(T&& value) {
  if constexpr (requires { (bool)static_cast<As>(value); }) tapCondition<Node>((bool)static_cast<As>(value));
  else tapCondition<Node>((bool)value);
  return static_cast<T&&>(value);
}

template <class R> constexpr auto startOf(R& items) {
  if constexpr (requires { items.begin(); }) return items.begin();
  else if constexpr (requires { begin(items); }) return begin(items);
  else return &items[0];
}
template <class R> constexpr auto endOf(R& items) {
  if constexpr (requires { items.end(); }) return items.end();
  else if constexpr (requires { end(items); }) return end(items);
  else return &items[0] + sizeof items / sizeof items[0];
}

template <unsigned Node, class At> struct Cursor {
  At at;
  constexpr decltype(auto) operator*() { return *at; }
  constexpr void operator++() { ++at; }
  template <class End> constexpr bool operator!=(End& end) { return tapCondition<Node>((bool)(at != end)); }
};
template <unsigned Node, class R> struct Range {
  R items;
  constexpr auto begin() { return Cursor<Node, decltype(startOf(items))>{startOf(items)}; }
  constexpr auto end() { return endOf(items); }
};

// What `for (auto each : items)` goes through.
template <unsigned Node, class R> constexpr Range<Node, R> tapRange(R&& items) { return {static_cast<R&&>(items)}; }

}  // namespace __gridlens
