#include "cpu/vector/avx2.h"

#include "cpu/ising/sweep.h"

const irb_sweeper irb_sweeper_avx2 = {LANES, sweep};
