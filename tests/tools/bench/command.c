/* ambi-bench as its user meets it, on PoCL. Each test works in a folder of its own. */
#include <criterion/criterion.h>
#include <jansson.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = "/tmp/ambi-bench tést XXXXXX";
static char output[65536];

/* Runs a shell command in which `bench` is the program. Returns its exit status. */
static int shell(const char *command) {
    char line[1024];
    snprintf(line, sizeof line, "bench() { '%s' \"$@\"; }; exec 2>&1; %s", BENCH_PROGRAM, command);
    FILE *child = popen(line, "r");
    cr_assert_not_null(child);
    output[fread(output, 1, sizeof output - 1, child)] = '\0';
    return WEXITSTATUS(pclose(child));
}

static void expect_outcome(const char *command, int status, const char *text) {
    cr_expect_eq(shell(command), status, "%s: %s", command, output);
    cr_expect_not_null(strstr(output, text), "%s: no \"%s\" in %s", command, text, output);
}

static void enter_folder(void) {
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
}

static void remove_folder(void) {
    shell("rm -rf ./*.json ./*.html ./*.svg README.md docs");
    rmdir(folder);
}

TestSuite(command, .init = enter_folder, .fini = remove_folder);

#define ONE_CASE "bench --quick --backend opencl --filter transfer-write-4B"

Test(command, json_goes_to_standard_output_with_its_fields) {
    cr_assert_eq(shell(ONE_CASE " --json 2>/dev/null"), 0, "%s", output);
    json_t *rows = json_loads(output, 0, NULL);
    const char *name, *backend, *device, *unit;
    int format, simulated, verified;
    double value, baseline, speedup;
    cr_assert_eq(json_unpack(rows, "[{s:i s:s s:s s:s s:b s:f s:s s:f s:f s:b}]", "format", &format, "name", &name,
                             "backend", &backend, "device", &device, "simulated", &simulated, "value", &value, "unit",
                             &unit, "baseline", &baseline, "speedup", &speedup, "verified", &verified),
                 0, "%s", output);
    cr_expect(format == 1 && verified && !simulated);
    cr_expect_str_eq(name, "transfer-write-4B");
    cr_expect_eq(json_array_size(rows), 3); /* plain, staged and pinned */
    cr_expect_str_eq(backend, "opencl");
    cr_expect_str_eq(unit, "us");
    cr_expect_float_eq(speedup * value / baseline, 1, 1e-4);
    json_decref(rows);
}

Test(command, a_saved_run_can_be_compared_reported_again_and_replaced) {
    cr_assert_eq(shell(ONE_CASE " --json run.json"), 0, "%s", output);
    expect_outcome("bench --input run.json --compare run.json --html=run.html", 0, "ok   1.00x\n");
    expect_outcome("cat run.html", 0, "<td>transfer-write-4B</td>");
    expect_outcome(ONE_CASE " --compare run.json --json run.json", 0, "vs old");
}

Test(command, paths_may_have_spaces_and_accents) {
    cr_assert_eq(shell(ONE_CASE " --json 'läuf 1.json'"), 0, "%s", output);
    expect_outcome("bench --input 'läuf 1.json' --compare \"$PWD/läuf 1.json\" --html '报告 1.html' --svg 'bïld 1.svg'",
                   0, "1.00x\n");
    expect_outcome("cat '报告 1.html'", 0, "<td>transfer-write-4B</td>");
    expect_outcome("cat 'bïld 1.svg'", 0, ">transfer-write-4B</text>");
}

Test(command, a_run_that_an_editor_saved_again_reads_the_same) {
    cr_assert_eq(shell(ONE_CASE " --json run.json"), 0, "%s", output);
    cr_assert_eq(
        shell("{ printf '\\357\\273\\277'; sed -E 's/(format|rounds)\": [0-9]+/&.0/; s/$/\\r/' run.json; } >a.json"),
        0);
    expect_outcome("cat a.json", 0, "\"format\": 1.0,\r");
    expect_outcome("bench --input a.json --json b.json && cmp run.json b.json && echo same", 0, "same");
    expect_outcome("sed -E 's/(rounds\": )[0-9]+/\\14294967297/' run.json >a.json; bench --input a.json", 1,
                   "\"rounds\" is missing or wrong in row 1");
    expect_outcome("sed 's/write-4B/\\\\u001b[2J/' run.json >a.json; bench --input a.json", 0, "transfer-\\x1b[2J");
    expect_outcome("bench --input - --list <a.json", 0, "transfer-\\x1b[2J\n");
}

Test(command, filters_match_starts_with_wildcards_and_commas) {
    cr_assert_eq(shell("bench --list --filter 'alloc$,transfer-*-1GiB' -f launch-w"), 0);
    cr_expect_str_eq(output, "launch-wait\nalloc\ntransfer-write-1GiB\ntransfer-read-1GiB\n");
    expect_outcome("bench --list --filter 'sgemm$' | cut -d/ -f1 | uniq | tr '\\n' .; echo end", 0, "sgemm.end");
    expect_outcome("bench --list --filter 'alloc$x'", 2, "no case starts with 'alloc$x'");
    expect_outcome("bench --list --filter workloads", 0, "workloads-worst/");
}

Test(command, wrong_usage_names_the_mistake) {
    expect_outcome("bench --filter triad,trid", 2, "no case starts with 'trid'");
    expect_outcome("bench --seconds soon", 2, "not 'soon'");
    expect_outcome("bench triad", 2, "use --filter");
    expect_outcome("bench --seconds inf", 2, "not 'inf'");
    expect_outcome("bench --json --html", 2, "both go to standard output");
    expect_outcome("bench --json a.html --html ./a.html", 2, "both go to ./a.html");
    expect_outcome("bench --input a.json --device gpu", 2, "cannot obey --device");
    expect_outcome("bench --quick --seconds 2", 2, "cannot obey --seconds");
    expect_outcome("bench --list --json", 2, "writes no report");
    expect_outcome("bench --list --compare old.json", 2, "cannot obey --compare");
    expect_outcome("bench --html run.json", 2, "use --input");
    expect_outcome("bench -h", 0, "--filter=PATTERNS");
}

Test(command, bad_files_are_refused_before_anything_runs) {
    expect_outcome("bench --compare none.json", 1, "cannot read none.json");
    expect_outcome("echo '[{' >a.json; bench --compare a.json", 1, "is not JSON");
    expect_outcome("echo '{}' >a.json; bench --compare a.json", 1, "not the list");
    expect_outcome("echo '[{\"format\": 2}]' >a.json; bench --compare a.json", 1, "in format 2");
    expect_outcome("echo '[{\"format\": 1}]' >a.json; bench --compare a.json", 1,
                   "\"name\" is missing or wrong in row 1");
    expect_outcome("bench --html nowhere/run.html", 1, "cannot write nowhere/run.html");
}

Test(command, a_missing_device_fails_and_keeps_the_last_report) {
    expect_outcome("echo kept >run.json; " ONE_CASE " --device abacus --json run.json", 1, "abacus");
    expect_outcome("cat run.json", 0, "kept");
}

Test(command, a_full_disk_is_a_failure) {
    expect_outcome(ONE_CASE " --json /dev/full", 1, "cannot write /dev/full");
    expect_outcome(ONE_CASE " >/dev/full", 1, "cannot write to standard output: No space");
    expect_outcome("bench --help >/dev/full", 1, "cannot write to standard output");
    expect_outcome("bench --list >/dev/full", 1, "cannot write to standard output: No space");
}

Test(command, a_report_that_cannot_be_finished_leaves_the_last_one) {
    cr_assert_eq(shell(ONE_CASE " --json run.json; echo kept >run.html"), 0, "%s", output);
    expect_outcome("ulimit -f 1; bench --input run.json --html run.html", 1, "cannot write run.html");
    expect_outcome("cat run.html", 0, "kept");
}

Test(command, an_empty_run_is_a_failure) {
    expect_outcome("echo '[]' >a.json; bench --input a.json", 1, "the saved run is empty");
}

Test(command, a_comparison_with_nothing_in_common_says_so) {
    expect_outcome("echo '[]' >a.json; " ONE_CASE " --compare a.json", 0, "a.json has no figure");
}

#define FIGURES "'" FIGURES_SCRIPT "' '" BENCH_PROGRAM "' ."
#define CHANGE_RUN(change) "jq '" change "' run.json >docs/results/gpu/run.json; "

static void make_pages(void) {
    cr_assert_eq(shell("block() { printf 'Before\\n<!-- figures: %s -->\\nold\\n<!-- end -->\\nAfter\\n' $1; }; "
                       "mkdir -p docs/results/gpu; block summary >README.md; block transfer >docs/benchmarks.md; " //
                       ONE_CASE " --json run.json"),
                 0, "%s", output);
    cr_assert_eq(shell(CHANGE_RUN(
                     "map(.value = 123.4) | .[0].speedup = 12.34 | .[1].speedup = 1 | .[2].speedup = 0.046") FIGURES),
                 0, "%s", output);
}

Test(command, pages_are_made_from_runs_and_checked_against_them) {
    make_pages();
    expect_outcome("cat README.md", 0, "| Write 4 bytes | 123 µs | 12.3 | 1.00 (staged), 0.05 (pinned) |  |\n");
    expect_outcome("cat docs/benchmarks.md", 0, "% | 12.3 | 1.00 | 0.05 |\n\n<!-- end -->\nAfter\n");
    expect_outcome("cat docs/benchmarks.svg", 0, ">0.05\u00d7</text>");
    cr_expect_eq(shell(FIGURES " --check"), 0, "%s", output);
    expect_outcome("sed -i s/0.05/0.95/ README.md; " FIGURES " --check", 1, "README.md disagrees");
    expect_outcome(CHANGE_RUN(".[2].speedup = 7") FIGURES " --check", 1, "docs/benchmarks.md disagrees");
    cr_expect_not_null(strstr(output, "docs/benchmarks.svg disagrees"));
    expect_outcome(CHANGE_RUN(".[1].verified = false") FIGURES, 1, "has failed");
    expect_outcome(CHANGE_RUN(".[1].device = \"Other\"") FIGURES, 1, "several devices");
    expect_outcome(CHANGE_RUN(".[1].name = \"new\"") FIGURES, 1, "docs/benchmarks.md has no block for new");
}

Test(command, other_tables_are_made_from_their_rows_and_checked_against_them) {
    make_pages();
    expect_outcome("printf '<!-- table: counts -->\\nold\\n<!-- end -->\\nAfter\\n' >docs/other.md; "
                   "echo '[{\"What\": \"a\", \"Count\": 3}]' >docs/results/counts.json; " FIGURES "; cat docs/other.md",
                   0, "| What | Count |\n| --- | --- |\n| a | 3 |\n\n<!-- end -->\nAfter\n");
    expect_outcome("sed -i s/3/4/ docs/results/counts.json; " FIGURES " --check", 1, "docs/other.md disagrees");
    expect_outcome("mv docs/results/counts.json docs/results/new.json; " FIGURES, 1, "no docs/results/counts.json");
}

Test(command, a_signal_leaves_no_temporary_folder) {
    cr_assert_eq(shell("TMPDIR=$PWD '" BENCH_PROGRAM "' --quick --backend opencl --filter warm-load >/dev/null & "
                       "until [ -n \"$(find . -mindepth 2)\" ] || ! kill -0 $!; do sleep 0.02; done; kill $!; wait $!"),
                 128 + SIGTERM, "%s", output);
    cr_assert_eq(shell("ls -A"), 0);
    cr_expect_str_empty(output);
}
