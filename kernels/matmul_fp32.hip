// FP32 matmul: tiles of A and B pass through LDS, and each thread keeps 8 x 8 sums in registers.
#include "matmul.h"

namespace fp32 {

using Quad = Vector<float, 4>;

constexpr u32 THREADS = 256;
constexpr u32 STEP = 8;
constexpr u32 HALF_TILE = BLOCK_TILE / 2;
// The padding puts the two threads that store one line on different LDS banks.
constexpr u32 LDS_ROW = BLOCK_TILE + 4;

// A thread owns two runs of four, half a tile apart, so that neighbours read neighbouring LDS.
DEVICE u32 owned(u32 thread, u32 i) { return i / 4 * HALF_TILE + thread * 4 + i % 4; }

DEVICE void read_owned(float (&values)[8], const float* lds_row, u32 thread) {
#pragma unroll
  for (u32 i = 0; i < 8; i += 4) {
    const Quad quad = *reinterpret_cast<const Quad*>(lds_row + owned(thread, i));
#pragma unroll
    for (u32 j = 0; j < 4; j++) values[i + j] = quad[j];
  }
}

KERNEL(THREADS)
matmul_fp32(float* __restrict c, const float* __restrict a, const float* __restrict b, u32 m, u32 n,
            u32 k, u32 stride) {
  // Two buffers: a step fills one while slower waves still read the other, so one barrier is enough.
  SHARED float a_tile[2][STEP][LDS_ROW];
  SHARED float b_tile[2][STEP][LDS_ROW];

  const u32 first_row = block_y() * BLOCK_TILE, first_column = block_x() * BLOCK_TILE;
  const u32 line = thread_index() / 2, run = thread_index() % 2 * 4;
  const u32 thread_row = thread_index() / 16, thread_column = thread_index() % 16;

  float sums[8][8] = {};
  for (u32 depth = 0, buffer = 0; depth < k; depth += STEP, buffer ^= 1) {
    const Quad a_run = load_run<float, 4>(a, first_row + line, m, depth + run, k, stride);
    const Quad b_run = load_run<float, 4>(b, first_column + line, n, depth + run, k, stride);
#pragma unroll
    for (u32 i = 0; i < 4; i++) {
      a_tile[buffer][run + i][line] = a_run[i];
      b_tile[buffer][run + i][line] = b_run[i];
    }
    sync_block();

#pragma unroll 2
    for (u32 step = 0; step < STEP; step++) {
      float a_values[8], b_values[8];
      read_owned(a_values, a_tile[buffer][step], thread_row);
      read_owned(b_values, b_tile[buffer][step], thread_column);
#pragma unroll
      for (u32 i = 0; i < 8; i++)
#pragma unroll
        for (u32 j = 0; j < 8; j++) sums[i][j] = __builtin_fmaf(a_values[i], b_values[j], sums[i][j]);
    }
  }

#pragma unroll
  for (u32 i = 0; i < 8; i++)
#pragma unroll
    for (u32 j = 0; j < 8; j++) {
      const u32 row = first_row + owned(thread_row, i);
      const u32 column = first_column + owned(thread_column, j);
      if (row < m && column < n) c[u64(row) * n + column] = sums[i][j];
    }
}

}  // namespace fp32
