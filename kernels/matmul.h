// What every matmul shares: C (m x n, FP32, row-major) = A (m x k) * B (k x n).
//
// A is stored by rows and B by columns, so both are lines of k elements. Lines lie `stride`
// elements apart, a multiple of 16 bytes. Whatever is between k and `stride` is never read.
#pragma once
#include "device.h"

// A block computes this many rows and columns of C.
constexpr u32 BLOCK_TILE = 128;

// N consecutive elements of one line, with zeros for those outside the matrix.
template <typename T, int N>
DEVICE Vector<T, N> load_run(const T* matrix, u32 line, u32 lines, u32 first, u32 k, u32 stride) {
  Vector<T, N> run = {};
  if (line >= lines) return run;
  const T* source = matrix + u64(line) * stride + first;
  if (first + N <= k) return *reinterpret_cast<const Vector<T, N>*>(source);
#pragma unroll
  for (u32 i = 0; i < N; i++)
    if (first + i < k) run[i] = source[i];
  return run;
}
