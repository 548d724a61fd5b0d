/* The messages between a grading process and a GPU worker. */
#include <criterion/criterion.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "harness/gpu/wire.h"

static int ends[2];

static void reply(int number) {
    (void)number;
    wire_send(ends[1], g_variant_new_int32(7));
}

/* As by Ctrl-Z and `fg`, or a suspended job. */
Test(wire, an_interrupted_wait_is_not_taken_for_a_dead_worker) {
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = reply}, NULL);
    ualarm(50000, 0);
    GVariant *message = wire_receive(ends[0]);
    cr_assert(message && g_variant_get_int32(message) == 7);
}
