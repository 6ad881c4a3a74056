/* The options that say where a command runs and how it prints. */
#include "apps/cli/cli.h"

const cli_option cli_device_options[] = {
    {"device", "NAME", "auto (the default), cpu, opencl or opencl:N[,M]",
     .text = &cli_invocation.run.device},
    {"kernel", "NAME",
     "Force a kernel: avx512, avx2, neon or portable; on a device, runs or tensor",
     .text = &cli_invocation.run.kernel},
    {"memory", "SIZE", "Stay within this, such as 4G (default: the machine's or the job's limit)",
     .bytes = &cli_invocation.run.memory},
    {0},
};

const cli_option cli_thread_options[] = {
    {"threads", "N", "CPU threads (default: one per core)", .count = &cli_invocation.run.threads},
    {0},
};

const cli_option cli_json_options[] = {
    {"json", NULL, "Print the result as JSON", .flag = &cli_invocation.json},
    {0},
};

const cli_option cli_quiet_options[] = {
    {"quiet", NULL, "No progress or notes", .flag = &cli_invocation.quiet, .letter = 'q'},
    {0},
};
