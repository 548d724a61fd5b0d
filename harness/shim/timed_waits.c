/* Waits with a deadline, which the program has taken from our virtual clock. Time passes as it really does
 * while another thread might end the wait, and all at once when none can. */
#include "harness/shim/shim.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SLICE_NS = 2000000 };

/* Waits for a slice of real time at most. Returns ETIMEDOUT if it has. */
typedef int BriefWait(void *subject, uintptr_t detail);

static int wait_until(const struct timespec *deadline, BriefWait *wait, void *subject, uintptr_t detail) {
    const uint64_t deadline_ns =
        deadline->tv_sec > INT64_MAX / NS_PER_SECOND
            ? INT64_MAX
            : (uint64_t)deadline->tv_sec * NS_PER_SECOND + (uint64_t)deadline->tv_nsec;
    /* Once is not enough, since another thread may have been waiting for our mutex. */
    for (unsigned idle_slices = 0; deadline->tv_sec >= 0 && cudagrade_now_ns() < deadline_ns;) {
        const int status = wait(subject, detail);
        if (status != ETIMEDOUT)
            return status;
        idle_slices = cudagrade_others_are_idle() ? idle_slices + 1 : 0;
        const uint64_t now_ns = cudagrade_now_ns(), left_ns = now_ns < deadline_ns ? deadline_ns - now_ns : 0;
        cudagrade_pass_time(idle_slices >= 2 || left_ns < SLICE_NS ? left_ns : SLICE_NS);
        cudagrade_charge_pause();
    }
    return ETIMEDOUT;
}

int __real_pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  const struct timespec *deadline);

static int wait_for_condition(void *condition, uintptr_t mutex) {
    struct timespec end;
    syscall(SYS_clock_gettime, CLOCK_REALTIME, &end);
    end.tv_sec += (end.tv_nsec + SLICE_NS) / NS_PER_SECOND;
    end.tv_nsec = (end.tv_nsec + SLICE_NS) % NS_PER_SECOND;
    return __real_pthread_cond_timedwait(condition, (pthread_mutex_t *)mutex, &end);
}

int __wrap_pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  const struct timespec *deadline) {
    return wait_until(deadline, wait_for_condition, condition, (uintptr_t)mutex);
}

/* All of our clocks are the same. */
int __wrap_pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
                                  const struct timespec *deadline) {
    (void)clock;
    return __wrap_pthread_cond_timedwait(condition, mutex, deadline);
}

static int wait_for_word(void *word, uintptr_t value) {
    return syscall(SYS_futex, word, FUTEX_WAIT, value, &(struct timespec){0, SLICE_NS}) == 0 ? 0 : errno;
}

/* Behind std::future's wait_for(). Returns false if the time is up. */
SHIM_STANDS_IN bool
_ZNSt28__atomic_futex_unsigned_base26_M_futex_wait_until_steadyEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE(
    void *self, unsigned *word, unsigned value, bool has_deadline, long seconds, long nanoseconds) {
    (void)self;
    const struct timespec deadline = {has_deadline ? seconds : INT64_MAX, nanoseconds};
    return wait_until(&deadline, wait_for_word, word, value) != ETIMEDOUT;
}
