/* Closing a descriptor, and passing one along with a packet on a Unix socket. */
#pragma once

#include <sys/types.h>

/* Accepts -1, and leaves -1. */
void descriptors_close(int *fd);

/* As sendmsg, and never raises SIGPIPE. `attached` may be -1. */
ssize_t descriptors_send(int socket, const void *bytes, size_t size, int attached, int flags);

/* Returns the attached descriptor, or -1. */
int descriptors_receive(int socket, void *bytes, size_t size);
