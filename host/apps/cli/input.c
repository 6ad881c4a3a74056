/* The options that say how galleries are read. */
#include "apps/cli/cli.h"

static char *describe_choices(const char *lead, const char *(*choice)(int)) {
    GString *text = g_string_new(lead);
    for (int i = 0; choice(i); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : ": ", choice(i));
    return g_string_free(text, FALSE);
}

GOptionGroup *cli_input_options(irb_load_options *load) {
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(texts, describe_choices("Read eyes as a dataset names them", irb_naming_name));
    g_ptr_array_add(texts, describe_choices("Recognised unless given", irb_format_name));
    const GOptionEntry entries[] = {
        {"labels", 0, 0, G_OPTION_ARG_FILENAME, &load->labels,
         "A table with the columns name and eye, and optionally side and session", "TABLE.csv"},
        {"eye-pattern", 0, 0, G_OPTION_ARG_FILENAME, &load->eye_pattern,
         "Its groups, joined, are the eye in a template's name", "REGEX"},
        {"naming", 0, 0, G_OPTION_ARG_FILENAME, &load->naming, texts->pdata[0], "DATASET"},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &load->format, texts->pdata[1], "NAME"},
        {"masks", 0, 0, G_OPTION_ARG_FILENAME, &load->masks,
         "Where the masks are, if not with the codes", "FOLDER"},
        {"code-suffix", 0, 0, G_OPTION_ARG_FILENAME, &load->code_suffix,
         "What follows the name in a code's file, such as _code", "TEXT"},
        {"mask-suffix", 0, 0, G_OPTION_ARG_FILENAME, &load->mask_suffix,
         "What follows the name in a mask's file, such as _mask", "TEXT"},
        {"scales", 0, 0, G_OPTION_ARG_INT, &load->scales,
         "Filter scales in Masek's files (default: 1)", "N"},
        {"trust-input", 0, 0, G_OPTION_ARG_NONE, &load->trust_input,
         "Accept input that looks misread, such as a gallery that is mostly masked", NULL},
        G_OPTION_ENTRY_NULL,
    };
    GOptionGroup *group = g_option_group_new("input", "Input:", "Show input options", texts,
                                             (GDestroyNotify)g_ptr_array_unref);
    g_option_group_add_entries(group, entries);
    return group;
}
