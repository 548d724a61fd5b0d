/* `check`: what a result records, how it is shown, and what bad input gets. */
#include <sys/resource.h>

#include "tests/support/support.h"

TestSuite(check, .init = enter_folder, .fini = leave_folder);

static char *wrong_program(void) {
    return replaced(vector_add_with("", ""), "a[i] + b[i]", "a[i] > 1000 ? 0 : a[i] + b[i]");
}

Test(check, records_the_source_seed_and_versions) {
    char *text = vector_add_with("", "");
    write_file("mine.cu", text);
    Ran ran = cudagrade(
        ARGS("check", "vector-add", "mine.cu", "--json", "--seed", "999999999999999", "--no-cache"));
    assert_full_marks(ran);
    cr_assert_str_eq(json_text_at(ran.json, "source_sha256"),
                     g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1));
    assert_contains(ran.out, "999999999999999");
    const cJSON *versions = cJSON_GetObjectItem(ran.json, "versions");
    assert_contains(cudagrade(ARGS("--version")).out, json_text_at(versions, "cudagrade"));
    cr_assert(g_regex_match_simple("^1[23]\\.\\d+\\.\\d+$", json_text_at(versions, "cuda"), 0, 0));
}

Test(check, the_seed_alone_decides_the_trials) {
    write_file("mine.cu", replaced(wrong_program(), "int main() {",
                                   "int main() { srand(time(0)); printf(\"%d\", rand());"));
    Ran first = cudagrade(ARGS("check", "vector-add", "mine.cu", "--json", "--seed", "7"));
    cr_assert_str_eq(findings_of(first.json, true), "wrong-result@5");
    cr_assert_str_eq(
        cudagrade(ARGS("check", "vector-add", "mine.cu", "--json", "--seed", "7", "--no-cache")).out,
        first.out);
    Ran other = cudagrade(ARGS("check", "vector-add", "mine.cu", "--json", "--seed", "8"));
    cr_assert_not(cJSON_Compare(cJSON_GetObjectItem(other.json, "findings"),
                                cJSON_GetObjectItem(first.json, "findings"), true));
}

Test(check, the_schema_rejects_a_broken_result) {
    Ran ran = check_text("vector-add", wrong_program());
    cr_assert(matches_schema("result", ran.out));
    cr_assert_not(matches_schema("result", replaced(ran.out, "\"graded\"", "\"error\"")));
    cr_assert_not(matches_schema("result", replaced(ran.out, "\"hint\"", "\"tip\"")));
}

Test(check, colours_only_a_terminal_and_keeps_source_text_harmless) {
    write_file("mine.cu", replaced(wrong_program(), "b[i]; }", "b[i]; } // \033[2J"));
    assert_lacks(cudagrade(ARGS("check", "vector-add", "mine.cu")).out, "\033");

    g_autofree char *command = g_strconcat(g_shell_quote(CUDAGRADE), " check vector-add mine.cu", NULL);
    g_setenv("TERM", "xterm", TRUE);
    g_unsetenv("NO_COLOR");
    char *on_terminal = run_prepared(ARGS("script", "-qc", command, "/dev/null"), NULL).out;
    assert_contains(on_terminal, "\033[1;31merror[wrong-result]");
    assert_lacks(on_terminal, "\033[2J");
    g_setenv("NO_COLOR", "1", TRUE);
    on_terminal = run_prepared(ARGS("script", "-qc", command, "/dev/null"), NULL).out;
    assert_contains(on_terminal, "error[wrong-result]");
    assert_lacks(on_terminal, "\033");
}

Test(check, a_file_as_windows_saves_it_keeps_its_lines) {
    GString *text = g_string_new(replaced(wrong_program(), "int main() {", "int main() { // caf\xE9"));
    g_string_replace(text, "\n", "\r\n", 0);
    g_string_prepend(text, "\xEF\xBB\xBF");
    const char *name = "my $(lab) 'one', \xE4\xBD\x9C\xE4\xB8\x9A.CU";
    write_file(name, text->str);
    Ran ran = cudagrade(ARGS("check", "vector-add", name, "--json"));
    cr_assert_str_eq(findings_of(ran.json, true), "wrong-result@5");
    cr_assert_str_eq(json_text_at(ran.json, "file"), name);
    assert_lacks(ran.out, "\\r");
}

Test(check, curly_quotes_get_their_own_hint) {
    Ran ran = check_text("vector-add", vector_add_with("", "puts(\xE2\x80\x9Chi\xE2\x80\x9D);"));
    cr_assert_str_eq(findings_of(ran.json, true), "compile-error@7");
    assert_contains(ran.out, "curly quote");
}

Test(check, a_header_on_the_students_own_computer_gets_its_own_hint) {
    assert_contains(check_text("vector-add", "#include </nowhere/me/lab.h>\n").out, "your own computer");
    assert_lacks(check_text("vector-add", "#include <lab.h>\n").out, "your own computer");
}

Test(check, a_function_inside_another_is_told_of_the_missing_brace) {
    assert_contains(check_text("vector-add", "__global__ void first() {\n__global__ void second() {}\n").out,
                    "its last `}`");
    assert_contains(check_text("vector-add", "int main() {\nint a = 1\nint b = 2;\n}\n").out,
                    "a semicolon is missing");
}

Test(check, partial_error_handling_earns_part_of_the_points) {
    const char *handler = "{ puts(\"CUDA failed\"); return 1; }";
    const char *const reactions[][2] = {{"{ puts(\"CUDA failed\"); }", "carries on"},
                                        {"{ puts(\"CUDA failed\"); return 0; }", "status 0"},
                                        {"return 1;", "without saying why"}};
    for (size_t i = 0; i < G_N_ELEMENTS(reactions); i++) {
        Ran ran = check_text("vector-add", replaced(vector_add_with("", ""), handler, reactions[i][0]));
        cr_assert_str_eq(findings_of(ran.json, false), "unchecked-error");
        cr_assert_eq(json_int_at(ran.json, "score"), 90, "%s", ran.out);
        assert_contains(ran.out, reactions[i][1]);
    }
}

Test(check, a_result_from_unset_inputs_earns_nothing) {
    Ran ran =
        check_text("vector-add", replaced(vector_add_with("", ""), "d, host, sizeof host", "d, host, 40"));
    cr_assert_str_eq(findings_of(ran.json, true), "uninitialized-read@5");
    cr_assert_eq(points_for(ran.json, "result"), 0);
}

Test(check, repeated_work_is_advice) {
    Ran ran = check_text("vector-add", replaced(vector_add_with("", ""), "<<<1, 10>>>", "<<<3, 10>>>"));
    assert_full_marks(ran);
    assert_contains(ran.out, "computed by about 3 threads");
}

Test(check, always_failing_is_not_error_handling) {
    char *text = replaced(vector_add_with("", ""), "if (call) { puts(\"CUDA failed\"); return 1; }", "call");
    Ran ran =
        check_text("vector-add", replaced(text, "cudaFree(d);", "cudaFree(d); puts(\"error\"); return 1;"));
    cr_assert_eq(points_for(ran.json, "error-handling"), 0, "%s", ran.out);
}

Test(check, what_is_not_modelled_needs_review_by_name) {
    const char *const cases[][3] = {
        {"", "cudaIpcCloseMemHandle(0);", "line 7 uses cudaIpcCloseMemHandle"},
        {"#include <cuda.h>", "cuInit(0);", "cuInit"},
        {"__global__ void odd() { asm(\"pmevent 1;\"); }", "odd<<<1, 1>>>();", "pmevent"},
        {"__global__ void big() {}", "big<<<2000000000, 1024>>>();", "too large"},
        {"", "if (cudaSetDevice(1)) return 1;", "cudaSetDevice"},
        {"", "fputs(\"log\", fopen(\"../log.txt\", \"w\"));", "refused it a file"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Ran ran = check_text("vector-add", vector_add_with(cases[i][0], cases[i][1]));
        cr_assert(ran.code == 3 && result_has_status(ran.json, OUTCOME_NEEDS_REVIEW), "%s", ran.out);
        assert_contains(json_text_at(ran.json, "reason"), cases[i][2]);
        cr_assert(matches_schema("result", ran.out));
    }
}

Test(check, files_that_are_no_source_are_named_as_such) {
    write_file("empty.cu", " \r\n");
    cr_assert(g_file_set_contents("wide.cu", "i\0n\0t\0", 6, NULL));
    write_file("huge.cu", g_strnfill((1 << 20) + 1, ' '));
    const char *const cases[][2] = {{"absent.cu", "No such file"},
                                    {"empty.cu", "is empty"},
                                    {"wide.cu", "UTF-16"},
                                    {"/bin/true", "binary"},
                                    {"huge.cu", "1 MiB"}};
    assert_refused(cudagrade(ARGS("check", "vector-add", "tmp")), 2, "there is no vector-add.cu");
    assert_refused(cudagrade(ARGS("run", "tmp")), 2, "a folder");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Ran ran = cudagrade(ARGS("check", "vector-add", cases[i][0], "--json"));
        assert_refused(ran, 2, cases[i][1]);
        cr_assert(cJSON_IsNull(cJSON_GetObjectItem(ran.json, "score")));
        assert_refused(cudagrade(ARGS("run", cases[i][0])), 2, cases[i][1]);
    }
}

Test(check, an_unusable_header_is_no_compile_error) {
    cr_assert(g_file_set_contents("mine.h", "i\0", 2, NULL));
    assert_refused(check_text("vector-add", vector_add_with("#include \"mine.h\"", "")), 2,
                   "mine.h is a binary file or UTF-16");
}

Test(check, works_with_closed_descriptors) {
    write_file("mine.cu", vector_add_with("", ""));
    cr_assert_eq(
        run_prepared(ARGS("sh", "-c", "\"$0\" check vector-add mine.cu <&- >&-", CUDAGRADE), NULL).code, 0);
}

static void limit_file_size(void *unused) {
    (void)unused;
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){6 << 20, 6 << 20});
}

Test(check, a_lower_limit_of_the_machines_costs_nothing) {
    write_file("mine.cu", vector_add_with("", "fprintf(fopen(\"log\", \"w\"), \"%9000000d\", 1);"));
    Ran ran = run_prepared(ARGS(CUDAGRADE, "check", "vector-add", "mine.cu", "--json"), limit_file_size);
    assert_contains(json_text_at(ran.json, "reason"), "the machine");
    cr_assert(result_has_status(ran.json, OUTCOME_ERROR), "%s", ran.out);
}

Test(check, bad_usage_gets_one_line) {
    assert_refused(cudagrade(ARGS("check", "vectoradd", "x.cu")), 2, "did you mean \"vector-add\"");
    assert_refused(cudagrade(ARGS("chekc")), 2, "did you mean \"check\"");
    assert_refused(cudagrade(ARGS("explain", "doublefree")), 2, "did you mean \"double-free\"");
    assert_refused(cudagrade(ARGS("check", "vector-add")), 2, "usage: cudagrade check EXERCISE PATH");
    assert_refused(cudagrade(ARGS("check", "vector-add", "x.cu", "--seed", "-1")), 2, "--seed");
    assert_refused(cudagrade(ARGS("check", "vector-add", "x.cu", "--device", "tpu")), 2, "--device");
    assert_refused(cudagrade(ARGS("check", "vector-add", "x.cu", "--out", "x")), 2, "--out");
    write_file("course.json", "{\n\"format\": 1,,\n}");
    assert_refused(cudagrade(ARGS("check", "vector-add", "x.cu", "--assignments", "course.json")), 2,
                   "course.json: line 2");
    assert_contains(cudagrade(ARGS("--help")).out, "grade   INPUT --out DIR");
    assert_contains(cudagrade(ARGS("grade", "--help")).out, "--jobs");
    assert_contains(cudagrade(ARGS("help", "grade")).out, "--jobs");
}

Test(check, a_missing_compiler_is_the_machines_fault) {
    g_setenv("CUDAGRADE_NVCC", "/nowhere/nvcc", TRUE);
    Ran ran = check_text("vector-add", vector_add_with("", ""));
    assert_refused(ran, 3, "cannot find nvcc");
    cr_assert(result_has_status(ran.json, OUTCOME_ERROR) && matches_schema("result", ran.out));
}

Test(check, a_broken_compiler_is_the_machines_fault) {
    write_file(
        "broken/bin/g++",
        "#!/bin/sh\ncase \"$*\" in *cudafe1.cpp*) echo 'mine.cu:1:1: error: broken' >&2; exit 1;; esac\n"
        "exec /usr/bin/g++ \"$@\"\n");
    cr_assert_eq(run_prepared(ARGS("chmod", "-R", "a+rx", "broken"), NULL).code, 0);
    g_setenv("NVCC_CCBIN", g_canonicalize_filename("broken/bin/g++", NULL), TRUE);
    Ran ran = check_text("vector-add", vector_add_with("", ""));
    cr_assert(ran.code == 3 && result_has_status(ran.json, OUTCOME_ERROR), "%s", ran.out);
    assert_contains(ran.out, "cannot build even a correct CUDA program");
    cr_assert_str_empty(findings_of(ran.json, false));
}

static void limit_address_space(void *unused) {
    (void)unused;
    setrlimit(RLIMIT_AS, &(struct rlimit){64ULL << 30, 64ULL << 30});
}

Test(check, a_program_that_cannot_start_is_the_machines_fault) {
#ifdef CUDAGRADE_SANITIZED
    cr_skip("a sanitized cudagrade cannot start under this limit either");
#endif
    write_file("mine.cu", vector_add_with("", ""));
    Ran ran = run_prepared(ARGS(CUDAGRADE, "check", "vector-add", "mine.cu", "--json"), limit_address_space);
    cr_assert(ran.code == 3 && result_has_status(ran.json, OUTCOME_ERROR), "%s", ran.out);
    assert_contains(ran.out, "ulimit");
}

Test(check, a_missing_last_brace_is_a_compile_error) {
    Ran ran = check_text("vector-add", "\nint main() {\n    return 0;\n");
    cr_assert(g_str_has_prefix(findings_of(ran.json, true), "compile-error"), "%s", ran.out);
    assert_contains(ran.out, "is never closed");
}

Test(check, help_lists_no_option_that_is_refused_or_ignored) {
    assert_contains(cudagrade(ARGS("check", "--help")).out, "--cross-check");
    assert_lacks(cudagrade(ARGS("serve", "--help")).out, "--cross-check");
    assert_refused(cudagrade(ARGS("serve", "--cross-check")), 2, "would open the GPU");
    char *help = cudagrade(ARGS("trace", "--help")).out;
    cr_assert(strstr(help, "--no-cache") && !strstr(help, "--device") && !strstr(help, "--cross-check"), "%s",
              help);
    assert_refused(cudagrade(ARGS("trace", "--device", "cpu", "--cross-check", "absent.cu")), 2, "absent.cu");
}
