/* Makes the machine seem to lack some of the sandbox's layers. A suite that uses this links libseccomp. */
#pragma once

#include <errno.h>
#include <seccomp.h>
#include <unistd.h>

enum { NO_NAMESPACES = 2, NO_LANDLOCK = 4 };

/* For a child process, and all that it starts. */
static inline void hide_layers(unsigned hidden) {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    if (hidden & NO_LANDLOCK)
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(landlock_create_ruleset), 0);
    if (hidden & NO_NAMESPACES)
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(unshare), 0);
    if (seccomp_load(filter) != 0)
        _exit(99);
    seccomp_release(filter);
}

/* For run_prepared(). */
static inline void hide_file_confinement(void *unused) {
    (void)unused;
    hide_layers(NO_NAMESPACES | NO_LANDLOCK);
}
