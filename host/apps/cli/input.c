/* The options that say how galleries are read. */
#include "apps/cli/cli.h"

#define LOAD cli_invocation.load

const cli_option cli_input_options[] = {
    {"labels", "TABLE.csv", "A table of name and eye, or of name, subject and side",
     .text = &LOAD.labels},
    {"name-column", "NAME", "The table's heading for names", .text = &LOAD.name_column,
     .needs = "labels"},
    {"eye-column", "NAME", "The table's heading for eyes", .text = &LOAD.eye_column,
     .needs = "labels"},
    {"eye-pattern", "REGEX", "Its groups, joined, are the eye in a template's name",
     .text = &LOAD.eye_pattern},
    {"naming", "DATASET", "Read eyes as a dataset names them", .text = &LOAD.naming,
     .names = irb_naming_name},
    {"masks", "FOLDER", "Where the masks are, if not with the codes", .text = &LOAD.masks},
    {"code-suffix", "TEXT", "What follows the name in a code's file, such as _code",
     .text = &LOAD.code_suffix, .empty = true},
    {"mask-suffix", "TEXT", "What follows the name in a mask's file, such as _mask",
     .text = &LOAD.mask_suffix, .empty = true},
    {"code-key", "NAME", "The array or variable that holds the codes", .text = &LOAD.code_key},
    {"mask-key", "NAME", "The array or variable that holds the masks", .text = &LOAD.mask_key},
    {"format", "NAME", "A tool's layout, recognised unless given", .text = &LOAD.format,
     .names = irb_format_name},
    {"axes", "LIST", "A template's axes in order, such as rings,angles,planes", .text = &LOAD.axes},
    {"shape", "PxRxA", "Planes, rings and angles of flat rows, such as 2x8x128",
     .text = &LOAD.shape},
    {"mask-means", "valid|noise", "What 1 in a mask stands for", .text = &LOAD.mask_means},
    {"scales", "N", "Filter scales in Masek's files (default: 1)", .count = &LOAD.scales,
     .nonzero = true},
    {"trust-input", NULL,
     "Accept input that looks misread, such as a gallery that is mostly masked",
     .flag = &cli_invocation.trust_input},
    {0},
};
