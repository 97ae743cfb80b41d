// FP16 and BF16 matmul on the 16 x 16 x 16 matrix instruction, with FP32 sums.
// A block is four waves of 32 lanes, and each wave computes 4 x 4 tiles.
#include "matmul.h"

namespace wmma {

constexpr u32 TILE = 16;
constexpr u32 WAVE = 32;
constexpr u32 THREADS = 4 * WAVE;
constexpr u32 TILES_PER_WAVE = 4;
// The padding spreads the rows of a tile over the LDS banks.
constexpr u32 LDS_ROW = TILE + 8;

using Sums = Vector<float, 8>;
using Run = Vector<u16, 8>;

// In both generations lane % 16 is the row of A, and the column of B and of the sums.
#if defined(__GFX12__)
// Each half-wave holds half of k. The instruction interleaves the halves by fours, but A and B
// are permuted alike, so eight consecutive elements give the same product.
using Fragment = Run;
DEVICE Fragment read_fragment(const u16* line, u32 half_wave) {
  return reinterpret_cast<const Run*>(line)[half_wave];
}
DEVICE u32 row_of_sum(u32 index, u32 half_wave) { return 8 * half_wave + index; }
#define WMMA(format) __builtin_amdgcn_wmma_f32_16x16x16_##format##_w32_gfx12
#elif defined(__GFX11__)
// Both half-waves hold all of k, and must hold the same values.
using Fragment = Vector<u16, 16>;
DEVICE Fragment read_fragment(const u16* line, u32) {
  const Run* runs = reinterpret_cast<const Run*>(line);
  return __builtin_shufflevector(runs[0], runs[1], 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}
DEVICE u32 row_of_sum(u32 index, u32 half_wave) { return 2 * index + half_wave; }
#define WMMA(format) __builtin_amdgcn_wmma_f32_16x16x16_##format##_w32
#else
#error "this target's WMMA layout is not described"
#endif

template <typename T> DEVICE auto as_elements(Fragment fragment) {
  return __builtin_bit_cast(Vector<T, sizeof(Fragment) / 2>, fragment);
}

struct Fp16 {
  DEVICE Sums multiply_add(Fragment a, Fragment b, Sums sums) {
    return WMMA(f16)(as_elements<_Float16>(a), as_elements<_Float16>(b), sums);
  }
};

struct Bf16 {
  DEVICE Sums multiply_add(Fragment a, Fragment b, Sums sums) {
    return WMMA(bf16)(as_elements<short>(a), as_elements<short>(b), sums);
  }
};

template <typename Format>
DEVICE void matmul(float* __restrict c, const u16* __restrict a, const u16* __restrict b, u32 m, u32 n,
                   u32 k, u32 stride) {
  // Two buffers: a step fills one while slower waves still read the other, so one barrier is enough.
  SHARED u16 a_tile[2][BLOCK_TILE][LDS_ROW];
  SHARED u16 b_tile[2][BLOCK_TILE][LDS_ROW];

  const u32 first_row = block_y() * BLOCK_TILE, first_column = block_x() * BLOCK_TILE;
  const u32 line = thread_index();
  const u32 wave = thread_index() / WAVE, half_wave = thread_index() % WAVE / TILE;
  const u32 lane = thread_index() % TILE;
  const u32 wave_row = wave / 2 * TILES_PER_WAVE * TILE;
  const u32 wave_column = wave % 2 * TILES_PER_WAVE * TILE;

  // Edges are filled with zeros, not skipped: the instruction needs every lane active.
  Sums sums[TILES_PER_WAVE][TILES_PER_WAVE] = {};
  for (u32 depth = 0, buffer = 0; depth < k; depth += TILE, buffer ^= 1) {
#pragma unroll
    for (u32 run = 0; run < TILE; run += 8) {
      *reinterpret_cast<Run*>(&a_tile[buffer][line][run]) =
          load_run<u16, 8>(a, first_row + line, m, depth + run, k, stride);
      *reinterpret_cast<Run*>(&b_tile[buffer][line][run]) =
          load_run<u16, 8>(b, first_column + line, n, depth + run, k, stride);
    }
    sync_block();

    Fragment b_fragments[TILES_PER_WAVE];
#pragma unroll
    for (u32 j = 0; j < TILES_PER_WAVE; j++)
      b_fragments[j] = read_fragment(b_tile[buffer][wave_column + j * TILE + lane], half_wave);
#pragma unroll
    for (u32 i = 0; i < TILES_PER_WAVE; i++) {
      const Fragment a_fragment = read_fragment(a_tile[buffer][wave_row + i * TILE + lane], half_wave);
#pragma unroll
      for (u32 j = 0; j < TILES_PER_WAVE; j++)
        sums[i][j] = Format::multiply_add(a_fragment, b_fragments[j], sums[i][j]);
    }
  }

#pragma unroll
  for (u32 i = 0; i < TILES_PER_WAVE; i++)
#pragma unroll
    for (u32 index = 0; index < 8; index++) {
      const u32 row = first_row + wave_row + i * TILE + row_of_sum(index, half_wave);
#pragma unroll
      for (u32 j = 0; j < TILES_PER_WAVE; j++) {
        const u32 column = first_column + wave_column + j * TILE + lane;
        if (row < m && column < n) c[u64(row) * n + column] = sums[i][j][index];
      }
    }
}

KERNEL(THREADS) matmul_fp16(float* c, const u16* a, const u16* b, u32 m, u32 n, u32 k, u32 stride) {
  matmul<Fp16>(c, a, b, m, n, k, stride);
}

KERNEL(THREADS) matmul_bf16(float* c, const u16* a, const u16* b, u32 m, u32 n, u32 k, u32 stride) {
  matmul<Bf16>(c, a, b, m, n, k, stride);
}

}  // namespace wmma
