// FP16 and BF16 matmul on the matrix instruction. A block is four waves, each with 4 x 4 tiles.
#include "matmul.h"
#include "wmma.h"

namespace wmma {

constexpr u32 TILES_PER_WAVE = 4;

// A spare slot after every eight keeps both the transposing stores and the reads off each other's banks.
DEVICE u32 slot(u32 element) { return element + element / 8; }
constexpr u32 SLOTS = BLOCK_TILE + BLOCK_TILE / 8;

// The low or the high halves of two words, side by side.
DEVICE u32 pair(u32 first, u32 second, u32 high) {
  return __builtin_amdgcn_perm(second, first, high ? 0x07060302 : 0x05040100);
}

template <typename Format>
DEVICE void matmul(float* __restrict c, const u16* __restrict a, const u16* __restrict b, u32 m, u32 n, u32 k) {
  // By buffer, input, half of k, and row or column.
  SHARED Half tiles[2][2][2][SLOTS];

  const u32 first_row = block_y() * BLOCK_TILE, first_column = block_x() * BLOCK_TILE;
  const u32 wave = thread_index() / WAVE, half_wave = thread_index() % WAVE / TILE, lane = thread_index() % TILE;

  // Two waves load A and two B. A thread takes 4 lines of 8 elements, and transposes them.
  const u32 input = wave / 2, half = wave % 2, quarter = thread_index() % 2;
  const u32 element = thread_index() % WAVE / 2 * 8;
  auto feed = Feed<4, 1>::at(input ? b : a, input ? n : m, 8 * half + 4 * quarter,
                             (input ? first_column : first_row) + element);
  const auto stage = [&](u32 buffer) {
#pragma unroll
    for (u32 i = 0; i < 8; i++)
      reinterpret_cast<Vector<u32, 2>*>(&tiles[buffer][input][half][slot(element) + i])[quarter] = {
          pair(feed.runs[0][i / 2], feed.runs[1][i / 2], i % 2), pair(feed.runs[2][i / 2], feed.runs[3][i / 2], i % 2)};
  };

  const u32 wave_row = wave / 2 * TILES_PER_WAVE * TILE, wave_column = wave % 2 * TILES_PER_WAVE * TILE;
  Sums sums[TILES_PER_WAVE][TILES_PER_WAVE] = {};
  const auto multiply = [&](u32 buffer) {
    const auto fragment = [&](u32 of, u32 first, u32 tile) {
      return gather([&](u32 part) { return tiles[buffer][of][part][slot(first + lane) + slot(tile * TILE)]; }, half_wave);
    };
    Fragment columns[TILES_PER_WAVE];
#pragma unroll
    for (u32 j = 0; j < TILES_PER_WAVE; j++) columns[j] = fragment(1, wave_column, j);
#pragma unroll
    for (u32 i = 0; i < TILES_PER_WAVE; i++) {
      const Fragment rows = fragment(0, wave_row, i);
#pragma unroll
      for (u32 j = 0; j < TILES_PER_WAVE; j++) sums[i][j] = Format::multiply_add(rows, columns[j], sums[i][j]);
    }
  };
  pipeline<TILE>(k, stage, multiply, feed);

#pragma unroll
  for (u32 i = 0; i < TILES_PER_WAVE; i++)
#pragma unroll
    for (u32 index = 0; index < 8; index++) {
      const u32 row = first_row + wave_row + i * TILE + row_of_sum(index, half_wave);
      if (row >= m) continue;
      const u32 first = first_column + wave_column + lane;
      float* const to = c + u64(row) * n + first;
#pragma unroll
      for (u32 j = 0; j < TILES_PER_WAVE; j++)
        if (first + j * TILE < n) to[j * TILE] = sums[i][j][index];
    }
}

KERNEL(BLOCK_THREADS) matmul_fp16(float* c, const u16* a, const u16* b, u32 m, u32 n, u32 k) {
  matmul<Fp16>(c, a, b, m, n, k);
}

KERNEL(BLOCK_THREADS) matmul_bf16(float* c, const u16* a, const u16* b, u32 m, u32 n, u32 k) {
  matmul<Bf16>(c, a, b, m, n, k);
}

}  // namespace wmma
