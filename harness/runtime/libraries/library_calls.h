/* The host functions of NVIDIA's libraries. Each answers with a status of its library's own, and leaves the
 * runtime's last error alone. Its work is done on the CPU, whatever the device. */
#pragma once

#include "harness/runtime/runtime.h"

typedef struct LibraryCall LibraryCall;

/* `arguments` are as LibraryValue in protocol.h has them. Every library's 0 is success. */
typedef int LibraryHandler(Runtime *runtime, const LibraryCall *call, const uint64_t *arguments);

#define LIBRARY_HANDLER(name) \
    static int name(Runtime *runtime, const LibraryCall *call G_GNUC_UNUSED, const uint64_t *arguments)

struct LibraryCall {
    const char *symbol; /* as the program is linked to it */
    const char *name;   /* as the student wrote it */
    LibraryHandler *handler;
    const void *detail; /* the handler's */
};

/* NULL unless the function is modelled, by a part that is in this build. */
const LibraryCall *library_call_find(const char *symbol);
const LibraryCall *cublas_call_find(const char *symbol);
const LibraryCall *curand_call_find(const char *symbol);

int library_call_serve(Runtime *runtime, const LibraryCall *call, const uint64_t *arguments);

/* Fetches a call's integer and pointer arguments, with those on its stack. Reports it if it cannot. */
bool library_call_words(Runtime *runtime, const uint64_t *arguments, size_t count, uint64_t *words);

/* Reports an argument that the library refuses. */
Finding *library_call_refuse(Runtime *runtime, const char *status, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* One call's work on the device. */
typedef struct {
    Library library;
    Ticket ticket;
    GArray *reads, *writes; /* Span */
} LibraryWork;

/* Charges the steps to the run's limit on kernels. Returns false, having ended the run, past that. */
bool library_work_afford(Runtime *runtime, double steps);

/* Gives the work its place in a stream. Returns false if there is no such stream, or a kernel has failed;
 * otherwise the work must be ended. */
bool library_work_begin(Runtime *runtime, Library library, uint64_t stream, LibraryWork *work);
void library_work_end(Runtime *runtime, LibraryWork *work);
