/* The options that say how galleries are read. */
#include "apps/cli/cli.h"

#define LOAD cli_invocation.load

const cli_option cli_input_options[] = {
    {"labels", "TABLE.csv",
     "A table with the columns name and eye, and optionally side and session",
     .text = &LOAD.labels},
    {"eye-pattern", "REGEX", "Its groups, joined, are the eye in a template's name",
     .text = &LOAD.eye_pattern},
    {"naming", "DATASET", "Read eyes as a dataset names them", .text = &LOAD.naming,
     .names = irb_naming_name},
    {"format", "NAME", "Recognised unless given", .text = &LOAD.format, .names = irb_format_name},
    {"masks", "FOLDER", "Where the masks are, if not with the codes", .text = &LOAD.masks},
    {"code-suffix", "TEXT", "What follows the name in a code's file, such as _code",
     .text = &LOAD.code_suffix, .empty = true},
    {"mask-suffix", "TEXT", "What follows the name in a mask's file, such as _mask",
     .text = &LOAD.mask_suffix, .empty = true},
    {"scales", "N", "Filter scales in Masek's files (default: 1)", .count = &LOAD.scales,
     .nonzero = true},
    {"trust-input", NULL,
     "Accept input that looks misread, such as a gallery that is mostly masked",
     .flag = &cli_invocation.trust_input},
    {0},
};
