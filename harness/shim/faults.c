/* Tells the harness, from where it happens, of what the sanitizer finds in the host code, and of a fork. */
#include "harness/shim/shim.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "harness/shim/sanitizer.h"

/* The program goes on after a bad access, so that the rest of it can still earn its points. */
const char *__asan_default_options(void) {
    return "halt_on_error=0:detect_leaks=0:symbolize=0:print_legend=0:"
           "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0:"
           "allocator_may_return_null=1:alloc_dealloc_mismatch=0:new_delete_type_mismatch=0:"
           "detect_odr_violation=0:detect_stack_use_after_return=1:quarantine_size_mb=32:"
           "max_malloc_fill_size=4"; /* unset.c fills the rest */
}

static void on_sanitizer_report(const char *report) {
    (void)report;
    ShimMessage message = {.kind = MESSAGE_SANITIZER,
                           .values = {[SANITIZER_ADDRESS] = (uint64_t)__asan_get_report_address(),
                                      [SANITIZER_IS_WRITE] = (uint64_t)__asan_get_report_access_type(),
                                      [SANITIZER_SIZE] = __asan_get_report_access_size()}};
    cudagrade_set_name(&message, __asan_get_report_description());
    cudagrade_report(&message);
}

void cudagrade_watch_sanitizer(void) {
    __sanitizer_set_report_fd((void *)syscall(SYS_openat, AT_FDCWD, "/dev/null", O_WRONLY));
    __asan_set_error_report_callback(on_sanitizer_report);
}

/* Named shared memory is for working with another process. No handler has this name, so the run is left for
 * review. */
SHIM_STANDS_IN int shm_open(const char *name, int flags, mode_t mode) {
    (void)name, (void)flags, (void)mode;
    return cudagrade_call(__func__, NULL, 0);
}

/* The sandbox would refuse it without a word. */
SHIM_STANDS_IN pid_t fork(void) {
    static int was_reported;
    if (!was_reported)
        cudagrade_report(&(ShimMessage){.kind = MESSAGE_FORK_REFUSED});
    was_reported = 1;
    errno = EAGAIN;
    return -1;
}
