/* The cache of `check`. A stored result is given a false score, so that any use of it shows. */
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

#include "grader/course/submission.h"
#include "grader/judge/cache/cache.h"
#include "grader/judge/cache/fingerprint.h"
#include "grader/judge/cache/store.h"
#include "tests/support/hide_layers.h"
#include "tests/support/support.h"

enum { MARKED_SCORE = 77 };

#define CHECK_MINE CUDAGRADE, "check", "vector-add", "mine.cu", "--json"

static char *store;

static void enter_with_submission(void) {
    enter_folder();
    store = g_build_filename(g_getenv("XDG_CACHE_HOME"), "cudagrade", NULL);
    write_file("mine.cu", vector_add_with("#include \"own.h\"", ""));
    write_file("own.h", "\n");
}

TestSuite(cache, .init = enter_with_submission, .fini = leave_folder);

static GPtrArray *stored_keys(void) {
    GPtrArray *keys = g_ptr_array_new();
    g_autoptr(GDir) folder = g_dir_open(store, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        g_ptr_array_add(keys, g_strdup(name));
    return keys;
}

static int score_of(const char *const *argv, void (*prepare)(void *)) {
    return json_int_at(run_prepared(argv, prepare).json, "score");
}

/* Returns the entry's path. */
static char *check_and_mark(void) {
    Ran ran = run_prepared(ARGS(CHECK_MINE), NULL);
    assert_full_marks(ran);
    if (!strstr(ran.out, "landlock") && !strstr(ran.out, "mount-namespace"))
        cr_skip_test("this machine cannot confine files, so it has no cache");
    GPtrArray *keys = stored_keys();
    cr_assert_eq(keys->len, 1);
    cr_assert_str_eq(run_prepared(ARGS(CHECK_MINE), NULL).out, ran.out);
    cJSON_SetNumberValue(cJSON_GetObjectItem(ran.json, "score"), MARKED_SCORE);
    store_save(store, keys->pdata[0], ran.json);
    cr_assert_eq(score_of(ARGS(CHECK_MINE), NULL), MARKED_SCORE);
    return g_build_filename(store, keys->pdata[0], NULL);
}

Test(cache, is_neither_read_nor_written_when_unwanted_or_unsafe) {
    char *entry = check_and_mark();
    cr_expect_eq(score_of(ARGS(CHECK_MINE, "--no-cache"), NULL), 100);
    cr_expect_eq(score_of(ARGS(CHECK_MINE), hide_file_confinement), 100);
    cr_assert_eq(chmod(store, 0777), 0);
    cr_expect_eq(score_of(ARGS(CHECK_MINE), NULL), 100);
    cr_expect_eq(stored_keys()->len, 1);
    assert_contains(read_file(entry), "\"score\":77");
}

Test(cache, is_off_in_a_folder_that_the_compilers_may_read) {
    Machine machine = {.toolchain = toolchain_find(".", NULL)};
    ResultContext context = {.machine = &machine,
                             .exercise = &(Exercise){.id = "task", .folder = "task", .is_built_in = true}};
    const SourceSet *source = source_set_read("mine.cu", NULL);
    if (!cache_open(&context, source, NULL))
        cr_skip_test("this machine cannot confine files, so it has no cache");
    g_ptr_array_add(machine.toolchain->tool_paths, g_path_get_dirname(store));
    cr_assert_null(cache_open(&context, source, NULL));
}

Test(cache, another_seed_device_or_header_is_graded_afresh) {
    check_and_mark();
    cr_expect_eq(score_of(ARGS(CHECK_MINE, "--seed", "2"), NULL), 100);
    cr_expect_eq(score_of(ARGS(CHECK_MINE, "--device", "cpu"), NULL), 100);
    write_file("own.h", "#define cudaFree(pointer)\n");
    cr_expect_eq(score_of(ARGS(CHECK_MINE), NULL), 90);
    write_file("own.h", "\n");
    cr_expect_eq(score_of(ARGS(CHECK_MINE), NULL), MARKED_SCORE);
}

Test(cache, a_damaged_entry_is_graded_afresh_and_mended) {
    char *entry = check_and_mark();
    edit_file(entry, "\"score\":77", "\"score\":78");
    cr_expect_eq(score_of(ARGS(CHECK_MINE), NULL), 100);
    cr_expect_eq(json_int_at(store_load(store, g_path_get_basename(entry)), "score"), 100);
}

Test(cache, a_folder_that_cannot_be_made_costs_nothing) {
    g_setenv("XDG_CACHE_HOME", g_canonicalize_filename("own.h/cache", NULL), TRUE);
    Ran ran = run_prepared(ARGS(CHECK_MINE), NULL);
    assert_full_marks(ran);
    cr_assert_str_empty(ran.err);
}

Test(cache, a_submission_can_neither_read_nor_write_it) {
    char *entry = check_and_mark();
    /* In the source, since `run` lets a program read what its arguments name. */
    write_file(
        "prying.cu",
        g_strdup_printf("#include <fcntl.h>\n#include <stdio.h>\n#define ENTRY \"%s\"\n"
                        "int main() { printf(\"%%d %%d %%d\", open(ENTRY, O_RDONLY), open(ENTRY, O_WRONLY),\n"
                        "open(ENTRY \"0\", O_WRONLY | O_CREAT, 0600)); }\n",
                        entry));
    cr_assert_str_eq(cudagrade(ARGS("run", "prying.cu")).out, "-1 -1 -1");
}

Test(cache, holds_no_timeout) {
    cr_assert_str_eq(
        findings_of(check_text("vector-add", vector_add_with("", "for (;;) rand();")).json, false),
        "timeout");
    cr_assert_eq(stored_keys()->len, 0);
}

Test(cache, only_a_repeatable_score_from_a_suitable_device_is_vouched_for) {
    static const struct {
        const char *result;
        bool cpu_by_choice, is_vouched_for;
    } cases[] = {
        {"{\"status\": \"graded\", \"device\": \"cpu\", \"findings\": [{\"id\": \"leak\"}]}", false, true},
        {"{\"status\": \"graded\", \"device\": \"gpu\"}", false, true},
        {"{\"status\": \"graded\", \"device\": \"gpu\"}", true, false},
        {"{\"status\": \"error\", \"device\": \"cpu\"}", false, false},
        {"{\"status\": \"needs-review\", \"device\": \"cpu\"}", false, false},
        {"{\"status\": \"graded\", \"device\": \"cpu\", \"findings\": [{\"id\": \"resource-limit\"}]}", false,
         false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_expect_eq(fingerprint_vouches_for(cJSON_Parse(cases[i].result),
                                             &(Machine){.cpu_by_choice = cases[i].cpu_by_choice}),
                     cases[i].is_vouched_for, "%s", cases[i].result);
}

Test(cache, every_input_changes_the_fingerprint) {
    static const char *const files[] = {
        "mine.cu", "own.h", "task/oracle.c",  "task/helper.h",  "reference/task.cu",
        "nvcc",    "g++",   "shim/libshim.a", "shim/prelude.h", "exercises/oracle.h"};
    write_file("task/oracle.c", "#include \"helper.h\"\n");
    Toolchain toolchain = {
        .nvcc = "nvcc", .host_compiler = "g++", .version = "13.0.0", .shim_folder = "shim"};
    Machine machine = {.toolchain = &toolchain};
    Exercise exercise = {.id = "task",
                         .folder = "task",
                         .reference_folder = "reference",
                         .submit = (char *[]){"task.cu", NULL}};
    const char *path = "mine.cu";
    GHashTable *seen = g_hash_table_new(g_str_hash, g_str_equal);
#define IS_NEW                                                                \
    g_hash_table_add(seen,                                                    \
                     fingerprint_submission(fingerprint_setting(&machine, 1), \
                                            fingerprint_exercise(&exercise), source_set_read(path, NULL)))
    cr_assert(IS_NEW);
    cr_assert_not(IS_NEW);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        write_file(files[i], "#include \"own.h\"\n#include \"helper.h\"\n");
        cr_expect(IS_NEW, "%s", files[i]);
    }
    write_file(path = "renamed.cu", read_file("mine.cu"));
    cr_expect(IS_NEW);
    exercise.entry = cJSON_CreateTrue();
    cr_expect(IS_NEW);
    exercise.defaults = cJSON_CreateTrue();
    cr_expect(IS_NEW);
    toolchain.version = "13.0.1";
    cr_expect(IS_NEW);
    machine.cross_check = true;
    cr_expect(IS_NEW);
}

Test(cache, every_file_of_a_declared_exercise_changes_the_fingerprint) {
    static const char *const files[] = {"exercises/task/lib/driver.cpp",
                                        "exercises/task/data/in",
                                        "exercises/task/stdin",
                                        "exercises/task/right",
                                        "exercises/task/starter/b.cu",
                                        "work/a.cu",
                                        "work/b.cu",
                                        "work/own.h"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        write_file(files[i], "#include \"own.h\"\n");
    write_file("exercises/task/starter/a.cu", "a");
    write_file("course.json", g_strdelimit(g_strdup("{'format': 1, 'exercises': [{'id': 'task', 'title': "
                                                    "'T', 'submit': ['a.cu', 'b.cu'], 'support': ['lib'], "
                                                    "'cases': [{'id': '1', 'points': 1, 'files': ['data'], "
                                                    "'stdin': 'stdin', 'expect': {'like': 'right'}}]}]}"),
                                           "'", '"'));
    const Exercise *exercise = course_read("course.json", "none", NULL)->exercises;
    GHashTable *seen = g_hash_table_new(g_str_hash, g_str_equal);
#define IS_UNSEEN                                                                     \
    g_hash_table_add(seen, fingerprint_submission("", fingerprint_exercise(exercise), \
                                                  submission_read_one(exercise, "work", NULL)))
    cr_assert(IS_UNSEEN);
    write_file("work/notes.h", "nobody includes this");
    cr_assert_not(IS_UNSEEN);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        write_file(files[i], "#include \"own.h\"\nint more;\n");
        cr_expect(IS_UNSEEN, "%s", files[i]);
    }
    write_file("reference/task/a.cu", "a");
    write_file("reference/task/b.cu", "#include \"more.h\"\n");
    cr_expect(IS_UNSEEN);
    write_file("reference/task/more.h", "\n");
    cr_expect(IS_UNSEEN);
}

static char *key_for(int number) {
    return g_strdup_printf("%064x", number);
}

static char *path_for(int number) {
    return g_build_filename(store, key_for(number), NULL);
}

Test(cache, the_store_finds_nothing_in_what_is_not_a_whole_entry) {
    store_save(store_open(store), key_for(0), cJSON_CreateString("whole"));
    char *whole = read_file(path_for(0));
    for (size_t length = 0; length < strlen(whole); length++) {
        cr_assert(g_file_set_contents_full(path_for(0), whole, (gssize)length, G_FILE_SET_CONTENTS_NONE, 0600,
                                           NULL) &&
                  truncate(path_for(0), (off_t)length) == 0);
        cr_assert_null(store_load(store, key_for(0)));
    }
    write_file(path_for(1), whole);
    cr_assert(mkfifo(path_for(2), 0600) == 0 && mkdir(path_for(3), 0700) == 0);
    for (int i = 1; i <= 3; i++)
        cr_assert_null(store_load(store, key_for(i)));
}

Test(cache, the_store_drops_what_was_used_longest_ago) {
    store_open(store);
    for (int i = 0; i < STORE_MAX_ENTRIES; i++) {
        store_save(store, key_for(i), cJSON_CreateNumber(i));
        cr_assert_eq(utime(path_for(i), &(struct utimbuf){i, i}), 0);
    }
    cr_assert(store_load(store, key_for(0)));
    store_save(store, key_for(STORE_MAX_ENTRIES), cJSON_CreateNull());
    cr_assert_eq(stored_keys()->len, STORE_MAX_ENTRIES);
    cr_assert(store_load(store, key_for(0)) && !store_load(store, key_for(1)));

    cr_assert(truncate(path_for(2), STORE_MAX_BYTES) == 0 &&
              utime(path_for(2), &(struct utimbuf){2, 2}) == 0);
    store_save(store, key_for(0), cJSON_CreateNull());
    cr_assert_eq(stored_keys()->len, STORE_MAX_ENTRIES - 1);
}

Test(cache, the_store_always_has_one_whole_entry_while_several_processes_write_it) {
    enum { WRITERS = 4, ROUNDS = 50, LENGTH = 20000 };
    store_save(store_open(store), key_for(0), cJSON_CreateString(g_strnfill(LENGTH, 'z')));
    for (int writer = 0; writer < WRITERS; writer++) {
        if (fork() != 0)
            continue;
        for (int round = 0; round < ROUNDS; round++) {
            store_save(store, key_for(0), cJSON_CreateString(g_strnfill(LENGTH, (char)('a' + writer))));
            const cJSON *found = store_load(store, key_for(0));
            if (!found || strspn(found->valuestring, (char[]){found->valuestring[0], '\0'}) != LENGTH)
                _exit(1);
        }
        _exit(0);
    }
    for (int writer = 0, status; writer < WRITERS; writer++)
        cr_assert(wait(&status) > 0 && status == 0);
    cr_assert_eq(stored_keys()->len, 1);
}

Test(cache, a_card_is_started_for_a_stored_result_only_if_it_is_insisted_on) {
    g_setenv("LD_LIBRARY_PATH", FAKE_DRIVER_DIR, TRUE);
    g_setenv("FAKE_GPU_LOG", g_canonicalize_filename("driver.log", NULL), TRUE);
    g_unsetenv("CUDA_VISIBLE_DEVICES");
    check_and_mark();
    write_file("driver.log", "");
    cr_assert_str_eq(json_text_at(run_prepared(ARGS(CHECK_MINE), NULL).json, "device"), "gpu");
    cr_assert_str_empty(read_file("driver.log"));

    cr_assert_eq(score_of(ARGS(CHECK_MINE, "--device", "gpu"), NULL), 100);
    write_file("driver.log", "");
    cr_assert_eq(score_of(ARGS(CHECK_MINE, "--device", "gpu"), NULL), 100);
    assert_contains(read_file("driver.log"), "context");
    assert_lacks(read_file("driver.log"), " _Z3add");
}
