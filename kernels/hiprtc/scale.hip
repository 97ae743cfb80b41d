// Compiled on the user's machine by the `compile` probe. FACTOR changes with the seed, so a cached
// result cannot stand in for the compiler. The index variables need hiprtc's own headers.
extern "C" __global__ void scale(unsigned* to, const unsigned* from, unsigned count) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) to[i] = from[i] * FACTOR + i;
}
