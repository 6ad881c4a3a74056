/* Finds the subcommand, parses its options and reports how it ended. */
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "apps/cli/cli.h"

enum { EXIT_FAILED = 1, EXIT_USAGE = 2 };

cli_invocation cli = {.work_unit = "templates"};

extern const cli_command cli_match, cli_evaluate, cli_merge, cli_train, cli_reconstruct, cli_study,
    cli_segment, cli_encode, cli_import, cli_info, cli_synth, cli_devices;

static const cli_command *const commands[] = {
    &cli_match,   &cli_evaluate, &cli_merge,  &cli_train, &cli_reconstruct, &cli_study,
    &cli_segment, &cli_encode,   &cli_import, &cli_info,  &cli_synth,       &cli_devices,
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

static char *quote_command_line(char **argv) {
    static const char needs_no_quotes[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_./:=,+-";
    GString *line = g_string_new("irisbatch");
    for (char **word = argv + 1; *word; word++) {
        bool plain = **word && !(*word)[strspn(*word, needs_no_quotes)];
        g_autofree char *quoted = plain ? g_strdup(*word) : g_shell_quote(*word);
        g_autofree char *text = g_utf8_make_valid(quoted, -1);
        g_string_append_printf(line, " %s", text);
    }
    return g_string_free(line, FALSE);
}

static bool is_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static irb_status read_words(const cli_command *command, char **argv, irb_error *error) {
    cli.outputs.command = quote_command_line(argv);
    char **words = argv + 1;
    CLI_TRY(cli_options_parse(command->sections, &words, error));
    cli.arguments = (const char *const *)words + 1;
    cli.argument_count = g_strv_length(words + 1);
    if (cli.argument_count >= command->least_arguments &&
        cli.argument_count <= command->most_arguments)
        return IRB_OK;
    return CLI_MISUSE(error, "usage: irisbatch %s [OPTION...] %s", command->name, command->usage);
}

static irb_status run_command(const cli_command *command, bool help, char **argv,
                              irb_error *error) {
    cli.matching = irb_match_defaults();
    cli.training = irb_train_defaults();
    cli.ising = irb_ising_defaults();
    cli_settings_make();
    if (command->set_defaults) command->set_defaults();
    for (char **word = argv + 2; *word && strcmp(*word, "--") != 0; word++) help |= is_help(*word);
    if (help && cli.leads) cli_print_help(command);
    if (help || (!cli.leads && !command->shared)) return IRB_OK;

    CLI_TRY(read_words(command, argv, error));
    if (cli.take_place) cli.take_place(command->shared);
    cli.load.observer = cli.run.observer = cli_observer();
    cli.load.threads = cli.run.threads;
    if (cli.run.memory || cli.run.processes > 1) cli.load.memory = irb_memory_cap(&cli.run);
    return command->run(error);
}

static irb_status dispatch(int argc, char **argv, irb_error *error) {
    bool help = strcmp(argv[1], "help") == 0 || is_help(argv[1]);
    if (help && argc == 2) {
        if (cli.leads) print_overview(stdout);
        return IRB_OK;
    }
    if (strcmp(argv[1], "--version") == 0) {
        if (cli.leads) printf("irisbatch %s\n", irb_version());
        return IRB_OK;
    }
    const char *name = argv[help ? 2 : 1];
    cli_guess guess = {.typed = name};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0)
            return run_command(commands[i], help, argv, error);
        cli_guess_try(&guess, commands[i]->name);
    }
    if (guess.best)
        return CLI_MISUSE(error, "unknown command '%s'; did you mean %s?", name, guess.best);
    return CLI_MISUSE(error, "unknown command '%s'; see 'irisbatch help'", name);
}

int cli_main(int argc, char **argv) {
    cli.leads = !cli.team || cli.team->rank == 0;
    if (argc < 2) {
        if (cli.leads) print_overview(stderr);
        return EXIT_USAGE;
    }
    /* Text is UTF-8 and numbers have a point, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    /* A closed pipe or a file-size limit should fail a write, not end the process unexplained. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    irb_error error;
    irb_status status = dispatch(argc, argv, &error);
    cli_end_progress();
    if (status == IRB_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = CLI_FAIL(&error, IRB_ERROR_OUTPUT, "standard output: %s", strerror(errno));
    if (cli.team) status = irb_team_agree(cli.team, status, &error);
    if (status == IRB_OK) return 0;
    if (cli.leads) fprintf(stderr, "irisbatch: %s\n", error.message);
    return status == IRB_ERROR_USAGE ? EXIT_USAGE : EXIT_FAILED;
}
