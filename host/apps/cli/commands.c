/* Finds the subcommand, parses its options and reports how it ended. */
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "apps/cli/cli.h"
#include "base/memory.h"

enum { EXIT_FAILED = 1, EXIT_USAGE = 2 };

static const cli_command *const commands[] = {
    &cli_match,  &cli_merge,  &cli_train, &cli_reconstruct, &cli_study,
    &cli_encode, &cli_import, &cli_info,  &cli_synth,       &cli_devices,
};

static void print_overview(FILE *stream) {
    fputs("Exact all-pairs statistics, comparators and reconstruction for iris codes.\n\n"
          "Usage: irisbatch COMMAND [OPTION...]\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-12s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExamples:\n"
          "  irisbatch synth --like ising --eyes 100 --samples 5 --out synthetic.npz\n"
          "  irisbatch match synthetic.npz\n\n"
          "'irisbatch help COMMAND' gives a command's options, and 'irisbatch --version' the "
          "version.\n",
          stream);
}

static GOptionGroup *running_options(int groups, cli *invocation) {
    const struct {
        int groups; /* 0 for every command */
        GOptionEntry entry;
    } options[] = {
        {CLI_DEVICE,
         {"device", 0, 0, G_OPTION_ARG_FILENAME, &invocation->run.device,
          "auto (the default), cpu, opencl or opencl:N[,M]", "NAME"}},
        {CLI_DEVICE,
         {"kernel", 0, 0, G_OPTION_ARG_FILENAME, &invocation->run.kernel,
          "Force a CPU kernel: avx512, avx2, neon or portable", "NAME"}},
        {CLI_DEVICE | CLI_THREADS,
         {"threads", 0, 0, G_OPTION_ARG_INT, &invocation->run.threads,
          "CPU threads (default: one per core)", "N"}},
        {CLI_DEVICE,
         {"memory", 0, 0, G_OPTION_ARG_FILENAME, &invocation->memory,
          "Stay within this, such as 4G (default: the machine's or the job's limit)", "SIZE"}},
        {CLI_JSON,
         {"json", 0, 0, G_OPTION_ARG_NONE, &invocation->json, "Print the result as JSON", NULL}},
        {0, {"quiet", 'q', 0, G_OPTION_ARG_NONE, &invocation->quiet, "No progress or notes", NULL}},
    };
    GOptionGroup *group = g_option_group_new("run", "Running:", "Show running options", NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if (!options[i].groups || options[i].groups & groups)
            g_option_group_add_entries(group,
                                       (GOptionEntry[]){options[i].entry, G_OPTION_ENTRY_NULL});
    return group;
}

static GOptionContext *options_of(const cli_command *command, cli *invocation) {
    g_autofree char *program = g_strconcat("irisbatch ", command->name, NULL);
    g_set_prgname(program);
    GOptionContext *context = g_option_context_new(command->usage);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, command->examples);
    /* GLib's own --help would hide the shared groups behind --help-all. */
    g_option_context_set_help_enabled(context, FALSE);
    if (command->options) {
        /* Not the main group, which the help would list last. */
        GOptionGroup *own = g_option_group_new("own", "Options:", "", NULL, NULL);
        g_option_group_add_entries(own, command->options);
        g_option_context_add_group(context, own);
    }
    if (command->groups & CLI_INPUT)
        g_option_context_add_group(context, cli_input_options(&invocation->load));
    g_option_context_add_group(context, running_options(command->groups, invocation));
    return context;
}

static char *quote_command_line(char **argv) {
    GString *line = g_string_new("irisbatch");
    for (char **word = argv + 1; *word; word++) {
        bool plain = g_regex_match_simple("^[\\w./:=,+-]+$", *word, G_REGEX_RAW, 0);
        g_autofree char *quoted = plain ? g_strdup(*word) : g_shell_quote(*word);
        g_autofree char *text = g_utf8_make_valid(quoted, -1);
        g_string_append_printf(line, " %s", text);
    }
    return g_string_free(line, FALSE);
}

static bool is_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static bool is_shared(const char *name) {
    return strcmp(name, cli_match.name) == 0 || strcmp(name, cli_reconstruct.name) == 0;
}

static irb_status prepare(cli *invocation, irb_error *error) {
    IRB_TRY(cli_bytes("--memory", invocation->memory, &invocation->run.memory, error));
    invocation->run.observer = cli_observer(invocation);
    if (invocation->team->take_place) invocation->team->take_place(invocation);
    invocation->load.observer = invocation->run.observer;
    if (invocation->memory || invocation->run.processes > 1)
        invocation->load.memory = irb_memory_cap(&invocation->run);
    return IRB_OK;
}

static irb_status run_command(const cli_team *team, const cli_command *command, bool help, int argc,
                              char **argv, irb_error *error) {
    static cli invocation = {.work_unit = "templates"}; /* owns its strings until exit */
    invocation.team = team;
    invocation.shared = is_shared(command->name);
    g_autoptr(GOptionContext) context = options_of(command, &invocation);
    for (int i = 2; i < argc && strcmp(argv[i], "--") != 0; i++) help |= is_help(argv[i]);
    if (help) {
        g_autofree char *text = g_option_context_get_help(context, FALSE, NULL);
        if (team->leads) fputs(text, stdout);
        return IRB_OK;
    }

    invocation.command_line = quote_command_line(argv);
    argc--, argv++;
    g_autoptr(GError) misuse = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &misuse))
        return IRB_FAIL(error, IRB_ERROR_USAGE, "%s; see 'irisbatch help %s'", misuse->message,
                        command->name);
    invocation.arguments = argv + 1;
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "--") != 0) invocation.arguments[invocation.argument_count++] = argv[i];
    if (invocation.argument_count < command->least_arguments ||
        invocation.argument_count > command->most_arguments)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "usage: irisbatch %s [OPTION...] %s", command->name,
                        command->usage);

    IRB_TRY(prepare(&invocation, error));
    return command->run(&invocation, error);
}

static irb_status dispatch(const cli_team *team, int argc, char **argv, irb_error *error) {
    if (!team->leads && !is_shared(argv[1])) return IRB_OK;
    bool help = strcmp(argv[1], "help") == 0 || is_help(argv[1]);
    if (help && argc == 2) {
        print_overview(stdout);
        return IRB_OK;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("irisbatch %s\n", irb_version());
        return IRB_OK;
    }
    const char *name = argv[help ? 2 : 1];
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(name, commands[i]->name) == 0)
            return run_command(team, commands[i], help, argc, argv, error);
    return IRB_FAIL(error, IRB_ERROR_USAGE, "unknown command '%s'; see 'irisbatch help'", name);
}

int cli_main(const cli_team *team, int argc, char **argv) {
    if (argc < 2) {
        if (team->leads) print_overview(stderr);
        return EXIT_USAGE;
    }
    /* Text is UTF-8 and numbers have a point, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    /* A closed pipe or a file-size limit should fail a write, not end the process unexplained. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    irb_error error;
    irb_status status = dispatch(team, argc, argv, &error);
    cli_end_progress();
    if (status == IRB_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = IRB_FAIL(&error, IRB_ERROR_OUTPUT, "standard output: %s", strerror(errno));
    if (team->conclude) status = team->conclude(status, &error);
    if (status == IRB_OK) return 0;
    if (team->leads) fprintf(stderr, "irisbatch: %s\n", error.message);
    return status == IRB_ERROR_USAGE ? EXIT_USAGE : EXIT_FAILED;
}
