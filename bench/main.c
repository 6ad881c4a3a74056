/* irisbatch-bench: checks that every kernel and device gives the same results, then times them. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/cpu/isa.h"
#include "bench.h"
#include "device/device.h"

static const char usage[] =
    "Usage: irisbatch-bench [OPTION...]\n"
    "Checks that all CPU kernels and OpenCL devices agree on synthetic data, then times them.\n\n"
    "  --check        Only check\n"
    "  --seconds S    Time each for at least this long (default: 0.3)\n"
    "  --only NAME    cpu, opencl, or one path such as avx2 or opencl:0\n"
    "  --threads N    CPU threads (default: one per core)\n"
    "  --json         Print JSON\n";

void bench_must(irb_status status, const irb_error *error) {
    if (status == IRB_OK) return;
    fprintf(stderr, "irisbatch-bench: %s\n", error->message);
    exit(1);
}

/* The best CPU kernel is always kept, as what the others are checked against. */
static bool wanted(const bench *b, const bench_path *path, int kept) {
    if (!b->only || kept == 0) return true;
    if (strcmp(b->only, "cpu") == 0) return !path->is_device;
    size_t length = strlen(b->only);
    return strncmp(path->name, b->only, length) == 0 && strchr("-:", path->name[length]);
}

static int list_devices(const bench *b, irb_device devices[IRB_MAX_DEVICES]) {
    int count = 0;
    irb_error error;
    if (!b->only || strncmp(b->only, "opencl", 6) == 0)
        bench_must(irb_device_list(devices, &count, &error), &error);
    return count;
}

int bench_paths(const bench *b, const char *const *methods, bench_path paths[BENCH_MAX_PATHS]) {
    int count = 0;
    const char *isa;
    for (int i = 0; (isa = irb_cpu_instruction_set(i)); i++)
        for (const char *const *method = methods; *method; method++) {
            paths[count] = (bench_path){0};
            snprintf(paths[count].name, sizeof paths->name, "%s%s", isa, *method);
            if (strcmp(paths[count].name, "avx512-direct") != 0 || irb_isa_has_avx512_popcount())
                count += wanted(b, &paths[count], count);
        }
    irb_device devices[IRB_MAX_DEVICES];
    for (int i = 0, device_count = list_devices(b, devices); i < device_count; i++) {
        paths[count] = (bench_path){.is_device = true};
        snprintf(paths[count].name, sizeof paths->name, "opencl:%d", i);
        count += wanted(b, &paths[count], count);
    }
    return count;
}

irb_run_options bench_run_options(const bench *b, const bench_path *path) {
    return (irb_run_options){.device = path->is_device ? path->name : "cpu",
                             .kernel = path->is_device ? NULL : path->name,
                             .threads = b->threads};
}

void bench_check(bench *b, const char *workload, const bench_path *path, bool same) {
    b->checks++;
    b->differences += !same;
    if (!same) fprintf(stderr, "irisbatch-bench: %s differs on %s\n", workload, path->name);
}

void bench_rate(bench *b, const char *workload, const bench_path *path, const char *unit,
                double rate) {
    if (b->row_count == BENCH_MAX_ROWS) return;
    bench_row *row = &b->rows[b->row_count++];
    *row = (bench_row){.unit = unit, .rate = rate, .is_device = path->is_device};
    snprintf(row->workload, sizeof row->workload, "%s", workload);
    snprintf(row->path, sizeof row->path, "%s", path->name);
}

/* The row's rate over that of the fastest CPU kernel on the same workload. */
static double over_cpu(const bench *b, const bench_row *row) {
    double fastest = 0;
    for (const bench_row *other = b->rows; other < b->rows + b->row_count; other++)
        if (!other->is_device && strcmp(other->workload, row->workload) == 0 &&
            other->rate > fastest)
            fastest = other->rate;
    return row->rate / fastest;
}

static void print_text(const bench *b, const irb_device *devices, int device_count) {
    printf("irisbatch %s, %d CPU threads\n", irb_version(), b->threads);
    for (int i = 0; i < device_count; i++)
        printf("opencl:%d is %s (%s)\n", i, devices[i].name,
               devices[i].is_gpu ? "a GPU" : "not a GPU: its times say nothing of one");
    if (b->row_count)
        printf("\n%-30s %-16s %32s %10s\n", "synthetic workload", "path", "rate", "over CPU");
    for (const bench_row *row = b->rows; row < b->rows + b->row_count; row++)
        printf("%-30s %-16s %12.2f million %-9s/s %9.2fx\n", row->workload, row->path,
               row->rate / 1e6, row->unit, over_cpu(b, row));
    printf("\nequality: %d passed, %d failed\n", b->checks - b->differences, b->differences);
}

static void print_json(const bench *b, const irb_device *devices, int device_count) {
    printf("{\"identical\": %s, \"checks\": %d, \"threads\": %d,\n \"devices\": [",
           b->differences ? "false" : "true", b->checks, b->threads);
    for (int i = 0; i < device_count; i++) {
        printf("%s\n  {\"path\": \"opencl:%d\", \"gpu\": %s, \"name\": \"", i ? "," : "", i,
               devices[i].is_gpu ? "true" : "false");
        for (const char *c = devices[i].name; *c; c++)
            printf(*c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", (unsigned char)*c);
        printf("\"}");
    }
    printf("],\n \"results\": [");
    for (const bench_row *row = b->rows; row < b->rows + b->row_count; row++)
        printf("%s\n  {\"workload\": \"%s\", \"path\": \"%s\", \"%s_per_second\": %.0f, "
               "\"over_cpu\": %.4f}",
               row > b->rows ? "," : "", row->workload, row->path, row->unit, row->rate,
               over_cpu(b, row));
    printf("]}\n");
}

static double number_up_to(double most, const char *text) {
    char *end;
    double value = strtod(text, &end);
    if (end != text && !*end && value > 0 && value <= most) return value;
    fprintf(stderr, "irisbatch-bench: '%s' is not a number above 0 and up to %g\n", text, most);
    exit(2);
}

/* Returns whether JSON is wanted. */
static bool parse_options(int argc, char **argv, bench *b) {
    static const struct option options[] = {
        {"check", no_argument, NULL, 'c'},
        {"seconds", required_argument, NULL, 's'},
        {"only", required_argument, NULL, 'o'},
        {"threads", required_argument, NULL, 't'},
        {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    bool json = false;
    for (int option;
         (option = getopt_long(argc, argv, "h", options, NULL)) != -1 || optind < argc;) {
        switch (option) {
        case 'c': b->seconds = 0; break;
        case 's': b->seconds = number_up_to(3600, optarg); break;
        case 'o': b->only = optarg; break;
        case 't': b->threads = (int)number_up_to(4096, optarg); break;
        case 'j': json = true; break;
        default: fputs(usage, option == 'h' ? stdout : stderr); exit(option == 'h' ? 0 : 2);
        }
    }
    return json;
}

/* A path that is asked for by name and absent is a failure, not an empty success. */
static bool asked_path_exists(const bench *b) {
    bench_path paths[BENCH_MAX_PATHS];
    int count = bench_paths(b, (const char *const[]){"-runs", "-direct", NULL}, paths);
    return wanted(b, &paths[count - 1], count);
}

int main(int argc, char **argv) {
    static bench b = {.seconds = 0.3};
    bool json = parse_options(argc, argv, &b);
    b.threads = irb_thread_count(&(irb_run_options){.threads = b.threads});
    if (!asked_path_exists(&b)) {
        fprintf(stderr, "irisbatch-bench: this machine has no '%s'\n", b.only);
        return 1;
    }

    bench_match_check(&b);
    bench_ising_check(&b);
    if (!b.differences && b.seconds > 0) {
        bench_match_time(&b);
        bench_ising_time(&b);
    }

    irb_device devices[IRB_MAX_DEVICES];
    (json ? print_json : print_text)(&b, devices, list_devices(&b, devices));
    return b.differences || fflush(stdout) != 0;
}
