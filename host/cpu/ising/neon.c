#include "cpu/vector/neon.h"

#include "cpu/ising/sweep.h"

const irb_sweeper irb_sweeper_neon = {LANES, sweep};
