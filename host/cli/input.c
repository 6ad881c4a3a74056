/* The options that say how galleries are read. */
#include "cli/cli.h"

GOptionGroup *cli_input_options(irb_load_options *load) {
    const GOptionEntry entries[] = {
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &load->format, "The templates' format", "NAME"},
        G_OPTION_ENTRY_NULL,
    };
    GOptionGroup *group = g_option_group_new("input", "Input:", "Show input options", NULL, NULL);
    g_option_group_add_entries(group, entries);
    return group;
}
