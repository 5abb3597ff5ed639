#pragma once

__device__ int clampAt(int value, int most) {
  if (value > most) return most;
  return value;
}

#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
