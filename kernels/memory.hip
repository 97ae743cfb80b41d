// Kernels that move memory in 16-byte cells.
#include "device.h"

namespace memory {

using Cell = Vector<u32, 4>;

constexpr u32 THREADS = 256;
constexpr u32 CELLS_PER_THREAD = 4;

// Neighbouring lanes take neighbouring cells, so each access of a wave is one contiguous run.
DEVICE u32 cell_index(u32 i) { return (block_x() * CELLS_PER_THREAD + i) * THREADS + thread_index(); }

KERNEL(THREADS) copy_cells(Cell* __restrict to, const Cell* __restrict from, u32 count) {
  if (cell_index(CELLS_PER_THREAD - 1) >= count) {
    for (u32 i = 0; cell_index(i) < count; i++) to[cell_index(i)] = from[cell_index(i)];
    return;
  }
  // All loads come first, so that they are in flight together.
  Cell cells[CELLS_PER_THREAD];
#pragma unroll
  for (u32 i = 0; i < CELLS_PER_THREAD; i++) cells[i] = from[cell_index(i)];
#pragma unroll
  for (u32 i = 0; i < CELLS_PER_THREAD; i++) to[cell_index(i)] = cells[i];
}

// Word w of the allocation gets (w * SPREAD) ^ key. SPREAD is odd, so no two words are equal.
// `first_word` is where `to` lies in the allocation. src/probe/pattern.rs is the CPU's side.
constexpr u64 SPREAD = 0x9e3779b97f4a7c15;

KERNEL(THREADS) fill_pattern(Cell* to, u64 first_word, u64 key, u32 count) {
#pragma unroll
  for (u32 i = 0; i < CELLS_PER_THREAD; i++) {
    const u64 word = first_word + 2 * u64(cell_index(i));
    const Vector<u64, 2> words = {word * SPREAD ^ key, (word + 1) * SPREAD ^ key};
    if (cell_index(i) < count) to[cell_index(i)] = __builtin_bit_cast(Cell, words);
  }
}

}  // namespace memory
