/* Clocks, random seeds and processors that are the same in every run. Time moves only when it is read or
 * slept. */
#include "harness/shim/shim.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_READING 100000ULL
#define START_SECONDS 1700000000ULL

static _Atomic uint64_t elapsed_ns, slept_ns;
static _Thread_local bool is_watched;

void cudagrade_watch_clock(void) {
    is_watched = true;
}

uint64_t cudagrade_now_ns(void) {
    return START_SECONDS * NS_PER_SECOND + elapsed_ns;
}

static uint64_t tick_ns(void) {
    return START_SECONDS * NS_PER_SECOND + atomic_fetch_add(&elapsed_ns, NS_PER_READING);
}

static uint64_t read_clock_ns(void) {
    if (is_watched) {
        is_watched = false;
        cudagrade_report(&(ShimMessage){.kind = MESSAGE_CLOCK});
    }
    return tick_ns();
}

uint64_t cudagrade_slept_ns(void) {
    return slept_ns;
}

static uint64_t to_ns(const struct timespec *time) {
    return (uint64_t)time->tv_sec * NS_PER_SECOND + (uint64_t)time->tv_nsec;
}

void cudagrade_pass_time(uint64_t duration_ns) {
    elapsed_ns += duration_ns;
}

static int pass_time(uint64_t duration_ns) {
    cudagrade_pass_time(duration_ns);
    slept_ns += duration_ns;
    if (cudagrade_has_threads()) {
        cudagrade_pause();
        cudagrade_charge_pause();
    }
    return 0;
}

/* The C library's headers use reserved names for these parameters. */
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
SHIM_STANDS_IN int clock_gettime(clockid_t which, struct timespec *now) {
    (void)which;
    uint64_t ns = read_clock_ns();
    *now = (struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
    return 0;
}

SHIM_STANDS_IN int timespec_get(struct timespec *now, int base) {
    clock_gettime(CLOCK_REALTIME, now);
    return base;
}

#if __GLIBC_PREREQ(2, 31)
typedef void TimeZone;
#else
typedef struct timezone TimeZone;
#endif

SHIM_STANDS_IN int gettimeofday(struct timeval *now, TimeZone *zone) {
    (void)zone;
    uint64_t ns = read_clock_ns();
    *now = (struct timeval){(time_t)(ns / NS_PER_SECOND), (suseconds_t)(ns % NS_PER_SECOND / 1000)};
    return 0;
}

/* Far more often a seed than a stopwatch, so it is not reported. */
SHIM_STANDS_IN time_t time(time_t *copy) {
    time_t now = (time_t)(tick_ns() / NS_PER_SECOND);
    if (copy)
        *copy = now;
    return now;
}

SHIM_STANDS_IN clock_t clock(void) {
    return (clock_t)((read_clock_ns() - START_SECONDS * NS_PER_SECOND) / (NS_PER_SECOND / CLOCKS_PER_SEC));
}

SHIM_STANDS_IN int nanosleep(const struct timespec *duration, struct timespec *left) {
    (void)left;
    return pass_time(to_ns(duration));
}

SHIM_STANDS_IN int usleep(useconds_t microseconds) {
    return pass_time(microseconds * 1000ULL);
}

SHIM_STANDS_IN unsigned sleep(unsigned seconds) {
    return (unsigned)pass_time(seconds * NS_PER_SECOND);
}

/* The C library's sysconf, by its other name. */
long __sysconf(int name);

/* A thread for each processor of a large machine would pass the limit. */
SHIM_STANDS_IN long sysconf(int name) {
    return name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF ? SHIM_PROCESSORS : __sysconf(name);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/* Behind std::thread::hardware_concurrency(). */
SHIM_STANDS_IN int get_nprocs(void) {
    return SHIM_PROCESSORS;
}

SHIM_STANDS_IN int omp_get_num_procs(void) {
    return SHIM_PROCESSORS;
}

/* A common seed. */
SHIM_STANDS_IN pid_t getpid(void) {
    return 4242;
}

/* std::random_device's source of numbers. */
SHIM_STANDS_IN unsigned _ZNSt13random_device9_M_getvalEv(void) {
    static _Atomic uint64_t draws;
    uint64_t mixed = (atomic_fetch_add(&draws, 1) + 1) * 0x9E3779B97F4A7C15ULL;
    return (unsigned)((mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9ULL >> 32);
}
