// matmul_plain.hip for Vulkan, with the layout of matmul.h. It needs no optional feature for FP16.
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require

layout(constant_id = 0) const bool FP16 = false;

const uint THREADS = 128, TILE = 128, STEP = 8;
const uint ROW_RUNS = 4, COLUMN_RUNS = 2;
const uint THREAD_ROWS = TILE / 4 / ROW_RUNS, THREAD_COLUMNS = TILE / 4 / COLUMN_RUNS;
// Elements in 16 bytes, and how many such runs of an input a thread loads at each step.
const uint WIDTH = FP16 ? 8 : 4, LOADS = STEP / WIDTH;
layout(local_size_x = THREADS) in;

// Every argument takes 64 bits, the low half first.
layout(push_constant) uniform Arguments {
  uvec2 c, a, b, m, n, k;
};

layout(buffer_reference, std430, buffer_reference_align = 16) restrict readonly buffer Runs { uvec4 at[]; };
layout(buffer_reference, std430, buffer_reference_align = 4) restrict writeonly buffer Floats { float at[]; };

// By buffer, input, line and quad.
shared vec4 tiles[2][2][STEP][TILE / 4];
uvec4 fetched[2][2];

void fetch(uint which, uvec2 matrix, uint length, uint first, uint depth) {
  const uint element = gl_LocalInvocationID.x * WIDTH, pitch = (length + 7) / 8 * (8 / WIDTH);
  // Beyond the edge it repeats a line's last run, whose results are dropped.
  const uint run = min((first + element % TILE) / WIDTH, pitch - 1);
  [[unroll]] for (uint i = 0; i < LOADS; i++) {
    const uint line = depth + element / TILE + i * WIDTH;
    fetched[which][i] = line < k.x ? Runs(matrix).at[line * pitch + run] : uvec4(0);
  }
}

void fetch(uint depth) {
  fetch(0, a, m.x, gl_WorkGroupID.y * TILE, depth);
  fetch(1, b, n.x, gl_WorkGroupID.x * TILE, depth);
}

void stage(uint side) {
  const uint element = gl_LocalInvocationID.x * WIDTH, quad = element % TILE / 4;
  [[unroll]] for (uint which = 0; which < 2; which++)
    [[unroll]] for (uint i = 0; i < LOADS; i++) {
      const uvec4 run = fetched[which][i];
      const uint line = element / TILE + i * WIDTH;
      if (FP16) {
        tiles[side][which][line][quad] = vec4(unpackHalf2x16(run.x), unpackHalf2x16(run.y));
        tiles[side][which][line][quad + 1] = vec4(unpackHalf2x16(run.z), unpackHalf2x16(run.w));
      } else {
        tiles[side][which][line][quad] = uintBitsToFloat(run);
      }
    }
  barrier();
}

void main() {
  const uint wave = gl_LocalInvocationID.x / 32, lane = gl_LocalInvocationID.x % 32;
  const uint thread_row = wave / 2 * 4 + lane / 8, thread_column = wave % 2 * 8 + lane % 8;
  vec4 sums[4 * ROW_RUNS][COLUMN_RUNS];
  [[unroll]] for (uint i = 0; i < 4 * ROW_RUNS; i++)
    [[unroll]] for (uint j = 0; j < COLUMN_RUNS; j++) sums[i][j] = vec4(0);

  fetch(0);
  stage(0);
  [[dont_unroll]] for (uint depth = 0, side = 0; depth < k.x; depth += STEP, side ^= 1) {
    fetch(depth + STEP);
    for (uint line = 0; line < STEP; line++) {
      vec4 columns[COLUMN_RUNS];
      [[unroll]] for (uint j = 0; j < COLUMN_RUNS; j++) columns[j] = tiles[side][1][line][j * THREAD_COLUMNS + thread_column];
      [[unroll]] for (uint run = 0; run < ROW_RUNS; run++) {
        const vec4 rows = tiles[side][0][line][run * THREAD_ROWS + thread_row];
        [[unroll]] for (uint i = 0; i < 4; i++)
          [[unroll]] for (uint j = 0; j < COLUMN_RUNS; j++)
            sums[4 * run + i][j] = fma(vec4(rows[i]), columns[j], sums[4 * run + i][j]);
      }
    }
    stage(side ^ 1);
  }

  [[unroll]] for (uint i = 0; i < 4 * ROW_RUNS; i++) {
    const uint row = gl_WorkGroupID.y * TILE + 4 * (i / 4 * THREAD_ROWS + thread_row) + i % 4;
    [[unroll]] for (uint j = 0; j < 4 * COLUMN_RUNS; j++) {
      const uint column = gl_WorkGroupID.x * TILE + 4 * (j / 4 * THREAD_COLUMNS + thread_column) + j % 4;
      if (row < m.x && column < n.x) Floats(c).at[row * n.x + column] = sums[i][j / 4][j % 4];
    }
  }
}
