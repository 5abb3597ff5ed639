// Fortran's operations that C++ lacks, for the code that core/languages/asr writes.
#pragma once

template <class A, class B> __device__ auto f_mod(A a, B b) {
  if constexpr (requires { a % b; }) return a % b;
  else return fmod(a, b);
}

template <class A, class B> __device__ auto f_modulo(A a, B b) {
  const auto rest = f_mod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

template <class T, class N> __device__ T f_power(T base, N exponent) {
  if constexpr (N(0.5) != 0) {
    return pow(base, T(exponent));
  } else {
    T result = 1;
    for (N left = exponent; left != 0; left /= 2, base *= base)
      if (left % 2 != 0) result *= base;
    return exponent >= 0 ? result : T(0.5) == 0 && result == 0 ? 0 : 1 / result;
  }
}

template <class T> __device__ T f_max(T a) { return a; }
template <class T, class... Rest> __device__ auto f_max(T a, Rest... rest) {
  const auto b = f_max(rest...);
  return a > b ? a : b;
}

template <class T> __device__ T f_min(T a) { return a; }
template <class T, class... Rest> __device__ auto f_min(T a, Rest... rest) {
  const auto b = f_min(rest...);
  return a < b ? a : b;
}

template <class T> __device__ T f_sign(T a, T b) { return signbit(double(b)) ? -abs(a) : abs(a); }

// A shift by the whole width gives 0, and zeros come in from the left.
template <class T> __device__ T f_shiftl(T a, int bits) { return bits < 64 ? (unsigned long long)a << bits : 0; }
template <class T> __device__ T f_shiftr(T a, int bits) {
  return bits < 64 ? (a & (~0ULL >> (64 - 8 * sizeof(T)))) >> bits : 0;
}
template <class T> __device__ T f_ishft(T a, int bits) { return bits < 0 ? f_shiftr(a, -bits) : f_shiftl(a, bits); }
