// One code object per target holds every kernel.
#include "matmul_fp32.hip"
#include "matmul_wmma.hip"
#include "memory.hip"
