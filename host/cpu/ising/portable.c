#include "cpu/vector/portable.h"

#include "cpu/ising/sweep.h"

const irb_sweeper irb_sweeper_portable = {LANES, sweep};
