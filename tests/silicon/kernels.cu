// The shipped sources that need no AMD instruction.
#include "../../kernels/matmul_plain.hip"
#include "../../kernels/memory.hip"
