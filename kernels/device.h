// Types and markers that every kernel uses. Building the kernels takes clang alone.
#pragma once

using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;

template <typename T, int N> using Vector = T __attribute__((ext_vector_type(N)));

#define METHOD inline __attribute__((device, always_inline))
#define DEVICE static METHOD
#define SHARED __attribute__((shared, aligned(16)))

// Found on the include path, so that the same kernels can be timed on another maker's GPU.
#include <primitives.h>
