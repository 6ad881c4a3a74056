/* irisbatch-bench: checks that every kernel and device gives the same results, then times them. */
#include <errno.h>
#include <getopt.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backends/cpu/isa.h"
#include "base/parallel.h"
#include "bench.h"

static const char usage[] =
    "Usage: irisbatch-bench [OPTION...]\n"
    "Checks that all CPU kernels and OpenCL devices agree on synthetic data. Then tunes each GPU,\n"
    "times every kernel, and times the host's own share of a device's work.\n\n"
    "  --out FILE.json  Write the results there too\n"
    "  --json           Print JSON in place of the tables\n"
    "  --check          Only check\n"
    "  --only NAME      cpu, opencl, host, or one path such as avx2, opencl:0 or opencl:0-tensor\n"
    "  --seconds S      Time each for at least this long (default: 0.3)\n"
    "  --threads N      CPU threads (default: one per core)\n";

void bench_must(irb_status status, const irb_error *error) {
    if (status == IRB_OK) return;
    fprintf(stderr, "irisbatch-bench: %s\n", error->message);
    exit(1);
}

/* Whether `name` is `start`, or goes on from it with another part. */
static bool extends(const char *name, const char *start) {
    size_t length = strlen(start);
    return strncmp(name, start, length) == 0 && strchr("-:", name[length]);
}

static bool is_wanted(const bench *b, const bench_path *path) {
    if (!b->only) return true;
    if (strcmp(b->only, "cpu") == 0) return path->index < 0;
    return extends(path->name, b->only) || extends(b->only, path->name);
}

/* Returns how many paths there now are. The first is always kept, to check the others against. */
static int add_path(const bench *b, bench_path path, bench_path *paths, int count) {
    if (path.index < 0) {
        snprintf(path.device, sizeof path.device, "cpu");
        snprintf(path.name, sizeof path.name, "%s", path.kernel);
    } else {
        snprintf(path.device, sizeof path.device, "opencl:%d", path.index % IRB_MAX_DEVICES);
        snprintf(path.name, sizeof path.name, "%s%s%.8s", path.device, *path.kernel ? "-" : "",
                 path.kernel);
    }
    if (count > 0 && !is_wanted(b, &path)) return count;
    paths[count] = path;
    return count + 1;
}

static int add_cpu_paths(const bench *b, bool matching, bench_path *paths) {
    int count = 0;
    const char *isa;
    for (int i = 0; (isa = irb_cpu_instruction_set(i)); i++) {
        bench_path path = {.index = -1};
        snprintf(path.kernel, sizeof path.kernel, matching ? "%s-runs" : "%s", isa);
        count = add_path(b, path, paths, count);
        if (!matching || (strcmp(isa, "avx512") == 0 && !irb_isa_has_avx512_popcount())) continue;
        snprintf(path.kernel, sizeof path.kernel, "%s-direct", isa);
        count = add_path(b, path, paths, count);
    }
    return count;
}

/* Timing the second of two like GPUs, or a driver on the CPU beside a GPU, would only take time. */
static bool is_redundant(const bench *b, int index) {
    if (b->only && strchr(b->only, ':')) return false;
    for (int i = 0; i < b->device_count; i++)
        if ((i < index && strcmp(b->devices[i].name, b->devices[index].name) == 0) ||
            (b->devices[i].is_gpu && !b->devices[index].is_gpu))
            return true;
    return false;
}

int bench_paths(const bench *b, bool matching, bench_path paths[BENCH_MAX_PATHS]) {
    int count = add_cpu_paths(b, matching, paths);
    for (int i = 0; i < b->device_count; i++) {
        bench_path path = {.index = i, .untimed = is_redundant(b, i)};
        if (matching) snprintf(path.kernel, sizeof path.kernel, "runs");
        count = add_path(b, path, paths, count);
#ifdef IRB_HAS_OPENCL
        if (!matching) continue;
        snprintf(path.kernel, sizeof path.kernel, "tensor");
        path.untimed |= !bench_has_tensor_cores(i);
        count = add_path(b, path, paths, count);
#endif
    }
    return count;
}

irb_run_options bench_run_options(const bench *b, const bench_path *path) {
    return (irb_run_options){.device = path->device,
                             .kernel = *path->kernel ? path->kernel : NULL,
                             .threads = b->threads};
}

static double number_up_to(double most, const char *text) {
    char *end;
    double value = strtod(text, &end);
    if (end != text && !*end && value > 0 && value <= most) return value;
    fprintf(stderr, "irisbatch-bench: '%s' is not a number above 0 and up to %g\n", text, most);
    exit(2);
}

typedef struct outputs {
    bool json;
    const char *file;
} outputs;

static outputs parse_options(int argc, char **argv, bench *b) {
    static const struct option options[] = {
        {"check", no_argument, NULL, 'c'},      {"seconds", required_argument, NULL, 's'},
        {"only", required_argument, NULL, 'o'}, {"threads", required_argument, NULL, 't'},
        {"out", required_argument, NULL, 'f'},  {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},       {0},
    };
    outputs wanted = {0};
    bool check = false;
    for (int option;
         (option = getopt_long(argc, argv, "h", options, NULL)) != -1 || optind < argc;) {
        switch (option) {
        case 'c': check = true; break;
        case 's': b->seconds = number_up_to(3600, optarg); break;
        case 'o': b->only = optarg; break;
        case 't': b->threads = (int)number_up_to(4096, optarg); break;
        case 'f': wanted.file = optarg; break;
        case 'j': wanted.json = true; break;
        default: fputs(usage, option == 'h' ? stdout : stderr); exit(option == 'h' ? 0 : 2);
        }
    }
    if (check) b->seconds = 0;
    const char *ending = wanted.file ? strrchr(wanted.file, '.') : ".json";
    if (!ending || strcmp(ending, ".json") != 0) {
        fprintf(stderr, "irisbatch-bench: --out writes JSON, so its name must end in .json\n");
        exit(2);
    }
    return wanted;
}

static void cannot_write(const char *path) {
    fprintf(stderr, "irisbatch-bench: cannot write %s: %s\n", path, strerror(errno));
    exit(1);
}

/* Opening to append shows that the file can be written, and keeps an earlier one until the end. */
static void check_writable(const char *path) {
    bool existed = access(path, F_OK) == 0;
    FILE *file = fopen(path, "a");
    if (!file) cannot_write(path);
    fclose(file);
    if (!existed) remove(path);
}

static void write_file(const bench *b, const char *path) {
    FILE *file = fopen(path, "w");
    if (!file) cannot_write(path);
    bench_write_json(b, file);
    if (ferror(file) | fclose(file)) cannot_write(path);
}

static bool only_host(const bench *b) {
    return b->only && strcmp(b->only, "host") == 0;
}

static void list_devices(bench *b, char **argv) {
    if (b->only && !extends(b->only, "opencl") && !only_host(b)) return;
#ifdef IRB_HAS_OPENCL
    irb_error error;
    bench_find_driver(b, argv);
    bench_must(irb_device_list(b->devices, &b->device_count, &error), &error);
    bench_explain_missing_gpu(b);
#else
    (void)argv;
    bench_note(b, "no GPU: this build has no OpenCL; configure with -DIRB_OPENCL=ON");
#endif
}

/* What is asked for by name and absent is a failure, not an empty success. */
static bool asked_path_exists(const bench *b) {
    if (only_host(b)) return b->device_count > 0 && b->seconds > 0;
    bench_path paths[BENCH_MAX_PATHS] = {0};
    return is_wanted(b, &paths[bench_paths(b, true, paths) - 1]);
}

static void run_suites(bench *b) {
    if (!only_host(b)) {
        bench_match_check(b);
        bench_ising_check(b);
    }
    if (!only_host(b) && b->seconds > 0) {
        bench_match_time(b);
        bench_ising_time(b);
    }
#ifdef IRB_HAS_OPENCL
    if (b->seconds > 0 && b->device_count > 0 && (!b->only || only_host(b))) bench_host_cost(b);
#endif
}

int main(int argc, char **argv) {
    static bench b = {.seconds = 0.3};
    double start = omp_get_wtime();
    outputs wanted = parse_options(argc, argv, &b);
    if (wanted.file) check_writable(wanted.file);
    b.threads = irb_thread_count(&(irb_run_options){.threads = b.threads});
    list_devices(&b, argv);
    if (!asked_path_exists(&b)) {
        fprintf(stderr, "irisbatch-bench: this machine has no '%s' to %s\n", b.only,
                b.seconds > 0 ? "time" : "check");
        return 1;
    }

    run_suites(&b);
    b.elapsed = omp_get_wtime() - start;
    (wanted.json ? bench_write_json : bench_write_text)(&b, stdout);
    if (wanted.file) write_file(&b, wanted.file);
    return b.differences || fflush(stdout) != 0;
}
