#include "tests/holds/setting.h"

#include <grp.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/build/toolchain.h"

/* Root stands in for an ordinary user as `nobody`. */
#define NOBODY 65534

static Setting prepared;

static bool is_in_full(void) {
    return g_getenv("HOLDS_IN_FULL") != NULL;
}

bool setting_takes_costly_cases(void) {
    return is_in_full() && prepared <= ORDINARY_USER;
}

static bool is_wanted(Setting setting, unsigned usual) {
    /* An ordinary user also runs what is meant for root. */
    return is_in_full() || (usual & ONLY(setting)) ||
           (geteuid() != 0 && (usual & ONLY(setting & ~ORDINARY_USER)));
}

bool setting_confines_files(Setting setting) {
    return !(setting & NO_NAMESPACES) || !(setting & NO_LANDLOCK);
}

static bool changes_user(Setting setting) {
    return (setting & ORDINARY_USER) && geteuid() == 0;
}

void setting_enter(void *chosen) {
    Setting setting = *(Setting *)chosen;
    if (changes_user(setting) && (setgroups(0, NULL) != 0 || setgid(NOBODY) != 0 || setuid(NOBODY) != 0 ||
                                  prctl(PR_SET_DUMPABLE, 1) != 0))
        _exit(99);
    hide_layers(setting);
}

void setting_hand_over(Setting setting) {
    const char *owner = G_STRINGIFY(NOBODY) ":" G_STRINGIFY(NOBODY);
    cr_assert(g_str_has_prefix(g_path_get_basename(g_get_current_dir()), "cudagrade-"),
              "not in a test's folder");
    if (changes_user(setting))
        cr_assert_eq(run_prepared(ARGS("chown", "-hR", owner, "."), NULL).code, 0);
}

static Setting being_run;

static void enter_being_run(void *unused) {
    (void)unused;
    setting_enter(&being_run);
}

Ran setting_run(Setting setting, const char *const *argv) {
    being_run = setting;
    setting_hand_over(setting);
    return run_prepared(argv, enter_being_run);
}

static bool succeeds(Setting setting, const char *const *argv) {
    return setting_run(setting, argv).code == 0;
}

void setting_prepare(Setting setting, unsigned usual) {
    prepared = setting;
    if (!is_wanted(setting, usual))
        cr_skip_test("this runs with HOLDS_IN_FULL");
    if (!(setting & ORDINARY_USER) && geteuid() != 0)
        cr_skip_test("this needs root");
    const Toolchain *toolchain = toolchain_find(".", NULL);
    cr_assert(toolchain);
    if (!succeeds(setting, ARGS("test", "-x", toolchain->nvcc)))
        cr_skip_test("the toolkit is closed to an ordinary user");
    bool has_landlock = !(setting & NO_LANDLOCK) &&
                        syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) > 0;
    if (setting_confines_files(setting) && !has_landlock &&
        !succeeds(setting, ARGS("unshare", "--mount", "true")) &&
        !succeeds(setting, ARGS("unshare", "--map-root-user", "--mount", "true")))
        cr_skip_test("this machine cannot confine files in this setting");

    char *data = g_build_filename(g_path_get_dirname(CUDAGRADE), "data", NULL);
    cr_assert_eq(g_mkdir_with_parents("installed", 0755), 0);
    cr_assert_eq(
        run_prepared(ARGS("cp", "-RL", "--preserve=timestamps", CUDAGRADE, data, "installed"), NULL).code, 0);
    cr_assert_eq(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
}

void assert_nothing_left(void) {
    cr_assert_eq(waitpid(-1, NULL, WNOHANG), -1, "a process was left behind");
    assert_no_scratch_left();
}
