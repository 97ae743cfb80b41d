// What every matmul shares: C (m x n, FP32, row-major) = A (m x k) * B (k x n).
//
// A is stored by columns and B by rows, so each is k lines, and a block's loads are contiguous.
// Both are padded to a multiple of 16 lines, and each line to a multiple of 8 elements. The
// padding may be loaded, but reaches no result.
#pragma once
#include "device.h"

// A block has this many threads, and computes this many rows and columns of C.
constexpr u32 BLOCK_THREADS = 128;
constexpr u32 BLOCK_TILE = 128;

// 16 bytes of a line.
using Run = Vector<u32, 4>;

// The runs that one thread loads from an input at each step: `COUNT` of them, `APART` lines apart.
template <u32 COUNT, u32 APART> struct Feed {
  const Run* top;
  u32 pitch;
  u32 first_line;
  Run runs[COUNT];

  // Beyond the edge it repeats a line's last run, whose results are dropped. That needs no branch.
  template <typename T> DEVICE Feed at(const T* matrix, u32 length, u32 line, u32 element) {
    constexpr u32 WIDTH = sizeof(Run) / sizeof(T);
    const u32 pitch = (length + 7) / 8 * (8 / WIDTH), run = element / WIDTH;
    return {reinterpret_cast<const Run*>(matrix) + u64(line) * pitch + (run < pitch ? run : pitch - 1), pitch, line};
  }

  METHOD void load_edge(u32 depth, u32 k) {
#pragma unroll
    for (u32 i = 0; i < COUNT; i++)
      runs[i] = depth + first_line + i * APART < k ? top[u64(depth + i * APART) * pitch] : Run{};
  }

  METHOD void load_and_advance(u32 lines) {
#pragma unroll
    for (u32 i = 0; i < COUNT; i++) runs[i] = top[i * APART * pitch];
    top += lines * pitch;
  }

  METHOD void await() {
#pragma unroll
    for (u32 i = 0; i < COUNT; i++) use_from_here(runs[i]);
  }
};

// Runs a block through k, STEP lines at a time. `stage` puts what the feeds hold into an LDS
// buffer, and `multiply` uses one up.
//
// One buffer fills while slower waves still read the other, so a step needs one barrier, and the
// next step's loads are in flight during this one's arithmetic. The last step, which may be ragged,
// goes first, and what the final trip loads is dropped: that keeps every branch out of the loop.
template <u32 STEP, typename Stage, typename Multiply, typename... Feeds>
DEVICE void pipeline(u32 k, Stage stage, Multiply multiply, Feeds&... feeds) {
  const u32 last = (k - 1) / STEP * STEP;
  (feeds.load_edge(last, k), ...);
  stage(0);
  sync_block();
#pragma nounroll
  for (u32 depth = 0, buffer = 0; depth <= last; depth += STEP, buffer ^= 1) {
    (feeds.load_and_advance(STEP), ...);
    keep_order();
    multiply(buffer);
    keep_order();
    (feeds.await(), ...);
    stage(buffer ^ 1);
    sync_block();
  }
}
