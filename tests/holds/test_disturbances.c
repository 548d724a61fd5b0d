/* Kills, crashes and an overloaded machine change no score and leave nothing behind. */
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/sandbox/sandbox.h"
#include "harness/sandbox/scratch.h"
#include "tests/holds/cases.h"

static const HeldProgram class[] = {
    {"ada", "100"},
    {"bob", "90 leak", .changes = {"cudaFree(d);", ""}},
    {"cho", "10 timeout@7", .start = "for (volatile int i = 0;; i = 1) {}"},
    {0},
};

static void enter_own_group(void *setting) {
    setpgid(0, 0);
    setting_enter(setting);
}

/* With what it orphaned. */
static void await_every_child(void) {
    while (wait(NULL) > 0)
        continue;
}

/* Returns whether the kill came in time. */
static bool kill_a_run(Setting setting, const char *const *command, GRand *random, gint64 whole_us) {
    GPid pid;
    cr_assert(g_spawn_async(NULL, (char **)command, NULL,
                            G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, enter_own_group, &setting,
                            &pid, NULL));
    gint64 due_us = g_get_monotonic_time() + (gint64)g_rand_double_range(random, 0, (double)whole_us);
    int status, number = g_rand_int_range(random, 0, 4) ? SIGKILL : SIGTERM;
    pid_t target = g_rand_boolean(random) ? pid : -pid; /* the command alone, or its workers too */
    while (waitpid(pid, &status, WNOHANG) == 0) {
        if (g_get_monotonic_time() >= due_us)
            kill(target, number);
        g_usleep(1000);
    }
    await_every_child();
    cr_assert(status == 0 || WIFSIGNALED(status));
    return status != 0;
}

/* A kill may come after the last step, and then another run would rightly find that no score has moved. */
static bool was_finished_anyway(void) {
    g_autofree char *scores = NULL;
    return g_file_get_contents("killed/scores.json", &scores, NULL, NULL) &&
           g_str_equal(scores, read_file("out/scores.json")) &&
           !g_file_test("killed/work/baseline.json", G_FILE_TEST_EXISTS);
}

/* The command writes to killed/, which starts as a copy of before/. A run is killed until one finishes, so
 * later kills also meet a run that is carrying on. Each ends with the scores in out/. */
static void assert_kills_change_nothing(Setting setting, const char *const *command, gint64 whole_us,
                                        int usual) {
    GRand *random = g_rand_new_with_seed(setting);
    int wanted = setting_takes_costly_cases() ? 50 : usual;
    for (int kills = 0; kills < wanted;) {
        cr_assert_eq(setting_run(setting, ARGS("cp", "-r", "before", "killed")).code, 0);
        bool has_finished = false, was_killed = false;
        for (int in_a_row = 0; in_a_row < 3 && !has_finished; in_a_row++) {
            was_killed = kill_a_run(setting, command, random, whole_us);
            has_finished = !was_killed || was_finished_anyway();
            kills += !has_finished;
        }
        if (!has_finished)
            cr_assert_eq(setting_run(setting, command).code, 0);
        cr_assert_str_eq(read_file("killed/scores.json"), read_file("out/scores.json"));
        /* The reference's scratch folder outlives the last step, and only the next run can clear it. */
        if (has_finished && was_killed)
            cr_assert_eq(setting_run(setting, command).code, 0);
        cr_assert_eq(run_prepared(ARGS("rm", "-r", "killed"), NULL).code, 0);
        assert_nothing_left();
    }
}

TEST_IN_SETTINGS(disturbances, a_killed_batch_ends_with_the_same_scores, ONLY(ORDINARY_USER)) {
    cases_write(class);
    gint64 start_us = g_get_monotonic_time();
    cases_grade(setting);
    gint64 whole_us = g_get_monotonic_time() - start_us;
    cases_assert(class, "out");
    cr_assert_eq(g_mkdir_with_parents("before", 0755), 0);
    assert_kills_change_nothing(setting, ARGS(GRADE_INTO("killed"), "--jobs=2"), whole_us, 6);
}

#define GRADE_CASES(download, folder)                                                                        \
    PROGRAM, "grade", download, "--out", folder, "--assignments", "course/assignments.json", "--device=cpu", \
        "--allow-unconfined", "--jobs=2"

/* One student is kept, one mends their work, one makes it worse and is late, and one is new. */
TEST_IN_SETTINGS(disturbances, a_killed_update_with_cases_ends_with_the_same_scores, ONLY(ORDINARY_USER)) {
    cr_assert_eq(run_prepared(ARGS("cp", "-r", IN_PROJECT("tests/course"), "course"), NULL).code, 0);
    char *right = read_file("course/reference/energy.cu"),
         *wrong = replaced(right, "(count + 127) / 128", "1");
    write_file("first/ada_1_11_energy.cu", wrong);
    write_file("first/bob_2_12_energy.cu", wrong);
    write_file("first/cho_3_13_energy.cu", right);
    write_file("again/bob_2_21_energy.cu", g_strconcat(right, "// mended", NULL));
    write_file("again/cho_LATE_3_22_energy.cu", g_strconcat(wrong, "// worse", NULL));
    write_file("again/dee_4_23_energy.cu", right);
    cr_assert_eq(setting_run(setting, ARGS(GRADE_CASES("first", "before"))).code, 0);
    cr_assert_eq(setting_run(setting, ARGS("cp", "-r", "before", "out")).code, 0);
    gint64 start_us = g_get_monotonic_time();
    Ran ran = setting_run(setting, ARGS(GRADE_CASES("again", "out"), "--update"));
    gint64 whole_us = g_get_monotonic_time() - start_us;
    assert_contains(ran.out, "4 graded (mean 82%, 2 with full marks)");
    assert_contains(ran.out, "the earlier attempt cho_3_13_energy.cu would score 100");
    assert_kills_change_nothing(setting, ARGS(GRADE_CASES("again", "killed"), "--update"), whole_us, 3);
}

/* Each needs only to be left alone, which a limit on elapsed time would not do. */
static const HeldProgram patient[] = {
    {"computes", "100", .start = "for (volatile int i = 0; i < 2000000; i++) {}"},
    {"polls-a-thread", "100", NULL,
     "#include <pthread.h>\n#include <unistd.h>\nvolatile int done;\nvoid *work(void *) { done = 1; return "
     "0; }",
     "pthread_t t; pthread_create(&t, 0, work, 0); while (!done) usleep(1000); pthread_join(t, 0);"},
    {"sleeps-for-ever", "10 timeout", NULL, "#include <unistd.h>", "for (;;) sleep(1);"},
    {0},
};

TEST_IN_SETTINGS(disturbances, an_overloaded_machine_gives_the_same_scores, ONLY(FIRST_SETTING)) {
    cases_write(patient);
    cases_grade(setting);
    cases_assert(patient, "out");

    /* On one processor, so that the load is the same on any machine and spares the others. */
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    cr_assert_eq(sched_setaffinity(0, sizeof one, &one), 0);
    pid_t hogs[4];
    for (size_t i = 0; i < G_N_ELEMENTS(hogs); i++) {
        cr_assert_geq(hogs[i] = fork(), 0);
        while (hogs[i] == 0)
            prctl(PR_SET_PDEATHSIG, SIGKILL);
    }
    int code = setting_run(setting, ARGS(GRADE_INTO("overloaded"), "--jobs=3")).code;
    for (size_t i = 0; i < G_N_ELEMENTS(hogs); i++)
        kill(hogs[i], SIGKILL);
    await_every_child();
    cr_assert_eq(code, 0);
    cr_assert_str_eq(read_file("overloaded/scores.json"), read_file("out/scores.json"));
}

static _Noreturn void supervise_a_lasting_stage(Setting setting, int started) {
    setting_enter(&setting);
    GPtrArray *readable = g_ptr_array_new();
    g_ptr_array_add(readable, "/usr");
    g_ptr_array_add(readable, "/bin");
    g_ptr_array_add(readable, "/lib");
    g_ptr_array_add(readable, "/lib64");
    Sandbox *shell = sandbox_start(
        &(SandboxCommand){.role = SANDBOX_TOOL,
                          .argv = (char **)ARGS("/bin/sh", "-c", "{ echo >&3; sleep 60; } & wait"),
                          .environment = (char *[]){NULL},
                          .folder = scratch_subfolder(scratch_new(NULL), "build", NULL),
                          .readable = readable,
                          .limits = {600, 512 * MEBIBYTE, MEBIBYTE, MEBIBYTE},
                          .with_channel = true},
        NULL);
    char byte;
    if (shell && read(shell->channel, &byte, 1) == 1 && write(started, &byte, 1) == 1)
        pause();
    _exit(1);
}

TEST_IN_SETTINGS(disturbances, a_killed_worker_takes_every_stage_along,
                 ONLY(FIRST_SETTING) | ONLY(ORDINARY_USER | NO_LANDLOCK)) {
    int started[2];
    cr_assert_eq(pipe(started), 0);
    setting_hand_over(setting);
    pid_t worker = fork();
    cr_assert_geq(worker, 0);
    if (worker == 0)
        supervise_a_lasting_stage(setting, started[1]);
    close(started[1]);
    cr_assert_eq(read(started[0], &(char){0}, 1), 1);
    kill(worker, SIGKILL);
    int killed = 0;
    for (int status; wait(&status) > 0; killed++)
        cr_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    cr_assert_geq(killed, 3);

    /* Its folder goes with the next command that needs one. */
    setting_run(setting, ARGS(PROGRAM, "check", "--device=cpu", "vector-add",
                              "installed/data/exercises/vector-add/starter.cu"));
    assert_nothing_left();
}

/* The oracle runs inside the worker. This one passes its audit, and crashes on one student's inputs. */
TEST_IN_SETTINGS(disturbances, a_crash_of_our_worker_is_one_submissions_error, ONLY(ORDINARY_USER)) {
    char *oracle = replaced(read_file(IN_PROJECT("exercises/vector-add/oracle.c")),
                            "unsigned *c = ", "if (a[0] == 31337) __builtin_trap();\nunsigned *c = ");
    write_file("course/exercises/vector-add/oracle.c", oracle);
    const HeldProgram cases[] = {{"ada", "100"},
                                 {"bob", "error", "worker", .changes = {"{5, 4,", "{31337, 4,"}},
                                 {"cho", "90 leak", .changes = {"cudaFree(d);", ""}},
                                 {0}};
    cases_write(cases);
    cr_assert_eq(setting_run(setting, ARGS(GRADE_INTO("out"))).code, 3);
    cases_assert(cases, "out");
    assert_nothing_left();
}
