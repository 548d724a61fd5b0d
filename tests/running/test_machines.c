/* Machines that are unlike ours, and machines that fail. A failure gives `error`, and never a score. */
#include <errno.h>
#include <linux/magic.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>

#include "harness/runtime/host.h"
#include "harness/sandbox/scratch.h"
#include "tests/support/hide_layers.h"
#include "tests/support/support.h"

TestSuite(machines, .init = enter_folder, .fini = leave_folder);

/* A system call that fails when one of its arguments has some bits set. */
typedef struct {
    const char *call;
    unsigned argument;
    uint64_t bits;
    int error_number;
    const char *reason;
} Failure;

static const Failure *failure;

static void make_call_fail(G_GNUC_UNUSED void *unused) {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    /* The C library then falls back on clone, whose flags a filter can see. */
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(failure->error_number),
                     seccomp_syscall_resolve_name(failure->call), 1,
                     SCMP_CMP(failure->argument, SCMP_CMP_MASKED_EQ, failure->bits, failure->bits));
    if (seccomp_load(filter) != 0)
        _exit(99);
}

static Ran check_prepared(void (*prepare)(void *)) {
    return run_prepared(
        ARGS(CUDAGRADE, "check", "vector-add", "mine.cu", "--json", "--no-cache", "--device", "cpu"),
        prepare);
}

static void assert_error(Ran ran, const char *reason) {
    cr_assert(ran.code == 3 && result_has_status(ran.json, OUTCOME_ERROR) &&
                  cJSON_IsNull(cJSON_GetObjectItem(ran.json, "score")),
              "%s: %s%s", reason, ran.out, ran.err);
    assert_contains(json_text_at(ran.json, "reason"), reason);
}

Test(machines, a_failing_system_call_gives_no_score) {
    static const Failure failures[] = {
        {"socketpair", 0, 0, EMFILE, "starting a process failed"},
        {"capset", 0, 0, EPERM, "dropping capabilities failed"},
        {"sendmsg", 2, MSG_DONTWAIT, ENOBUFS, "would not carry a message"},
        {"recvfrom", 3, MSG_TRUNC, ENOMEM, "would not carry a message"},
        {"memfd_create", 0, 0, ENOMEM, "could not provide 4 bytes"},
        {"mmap", 3, MAP_SHARED | MAP_FIXED, ENOMEM, "could not map 4 bytes"},
        {"clone", 0, CLONE_THREAD, EAGAIN, "ulimit -u"},
    };
    write_file("mine.cu",
               vector_add_with(
                   "#include <pthread.h>\n#include <string.h>\nvoid *idle(void *) { return 0; }",
                   "int *m; OK(cudaMallocManaged(&m, 4)); *m = 1; cudaFree(m); pthread_t t; "
                   "if (int e = pthread_create(&t, 0, idle, 0)) { fputs(strerror(e), stderr); return 1; } "
                   "pthread_join(t, 0);"));
    assert_full_marks(check_prepared(NULL));
    for (failure = failures; failure < failures + G_N_ELEMENTS(failures); failure++)
        assert_error(check_prepared(make_call_fail), failure->reason);
}

static void cut_stack(G_GNUC_UNUSED void *unused) {
    setrlimit(RLIMIT_STACK, &(struct rlimit){4 << 20, 4 << 20});
}

Test(machines, a_small_stack_gives_no_score) {
    write_file("mine.cu",
               vector_add_with("int deep() { volatile char big[6 << 20]; return big[0] = 0; }", "deep();"));
    assert_error(check_prepared(cut_stack), "ulimit -Hs");
}

static void ignore_children(G_GNUC_UNUSED void *unused) {
    signal(SIGCHLD, SIG_IGN);
}

/* As a daemon does that starts us and never waits. */
Test(machines, a_parent_may_ignore_its_children) {
    write_file("mine.cu", vector_add_with("", ""));
    assert_full_marks(check_prepared(ignore_children));
}

Test(machines, a_program_cannot_claim_a_lack_of_threads) {
    Ran ran = check_text(
        "vector-add", vector_add_with("", "fputs(\"Resource temporarily unavailable\", stderr); return 1;"));
    cr_assert(result_has_status(ran.json, OUTCOME_GRADED), "%s", ran.out);
}

/* Linux shows the same once the other end has only stopped writing: no POLLHUP, and a read of nothing. */
Test(machines, a_channel_may_end_without_a_hangup) {
    GPtrArray *readable = g_ptr_array_new();
    for (const char *const *path = ARGS("/bin", "/lib", "/lib64", "/usr"); *path; path++)
        g_ptr_array_add(readable, (char *)*path);
    Host host = {.sandbox = sandbox_start(
                     &(SandboxCommand){.role = SANDBOX_TOOL,
                                       .argv = (char **)ARGS("/bin/sh", "-c", "read line <&3; exit 7"),
                                       .environment = (char *[]){NULL},
                                       .folder = scratch_subfolder(scratch_new(NULL), "run", NULL),
                                       .readable = readable,
                                       .limits = {30, 512 * MEBIBYTE, MEBIBYTE, MEBIBYTE},
                                       .with_channel = true,
                                       .invocation.input = g_bytes_new("unread", 6)},
                     NULL)};
    cr_assert(host.sandbox && shutdown(host.sandbox->channel, SHUT_RD) == 0);
    cr_assert_not(host_receive(&host, &(ShimMessage){0}));
    cr_assert(!host.broke_protocol && host.sandbox->end == SANDBOX_EXITED && host.sandbox->status == 7,
              "%d %d %s", host.sandbox->end, host.sandbox->status, host.sandbox->output[STREAM_ERR]->str);
}

static bool passes_for_9p;

/* It takes the place of the C library's in this program. */
int fstatfs(int fd, struct statfs *status) { // NOLINT(readability-inconsistent-declaration-parameter-name)
    int failed = (int)syscall(SYS_fstatfs, fd, status);
    if (passes_for_9p)
        status->f_type = V9FS_MAGIC;
    return failed;
}

Test(machines, a_9p_drive_is_confined_without_landlock) {
    SandboxLayers layers;
    cr_assert(sandbox_probe(&layers, NULL));
    if (!(layers & 1U << LAYER_LANDLOCK))
        cr_skip_test("this machine has no Landlock");
    passes_for_9p = true;
    GError *error = NULL;
    if (sandbox_probe(&layers, NULL))
        cr_assert_eq(layers & (1U << LAYER_LANDLOCK | 1U << LAYER_MOUNTS), 1U << LAYER_MOUNTS);
    hide_layers(NO_NAMESPACES);
    cr_assert_not(sandbox_probe(&layers, &error));
    assert_contains(error->message, "/mnt/c");
}

/* gVisor refuses the call with which GLib closes a child's descriptors. */
Test(machines, a_workbook_and_slurm_need_no_closing_of_descriptors) {
    const char *script = "import openpyxl\nbook = openpyxl.Workbook()\n"
                         "book.active.append(['ID']); book.active.append(['ada']); book.save('roster.xlsx')";
    cr_assert_eq(run_prepared(ARGS("/usr/bin/python3", "-Ic", script), NULL).code, 0);
    write_file("class/ada/vector-add.cu", "int main() {}\n");
    write_file("bin/sbatch", "#!/bin/sh\necho 41\n");
    cr_assert_eq(chmod("bin/sbatch", 0755), 0);
    g_setenv("PATH", g_strconcat(g_get_current_dir(), "/bin:", g_getenv("PATH"), NULL), TRUE);
    failure = &(Failure){"close_range", 0, 0, EPERM, NULL};
    Ran ran =
        run_prepared(ARGS(CUDAGRADE, "grade", "class", "--out", "out", "--roster", "roster.xlsx", "--slurm"),
                     make_call_fail);
    cr_assert_eq(ran.code, 0, "%s", ran.err);
    assert_contains(ran.out, "as job 41");
}

#define IN_GVISOR "runsc", "--network=none", "--ignore-cgroups", "do"

Test(machines, gvisor_gives_the_same_score) {
    if (!g_find_program_in_path("runsc") || run_prepared(ARGS(IN_GVISOR, "true"), NULL).code != 0)
        cr_skip_test("runsc is not installed, or cannot run here");
    assert_full_marks(run_prepared(ARGS(IN_GVISOR, CUDAGRADE, "check", "vector-add",
                                        IN_PROJECT("reference/vector-add.cu"), "--json", "--no-cache"),
                                   NULL));
}
