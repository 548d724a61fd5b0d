/* A parsed and decoded PTX module. The text is untrusted. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "harness/findings/location.h"
#include "harness/ptx/library.h"

typedef struct PtxModule PtxModule;
typedef struct PtxFunction PtxFunction; /* owned by its module */

typedef struct Dwarf Dwarf; /* likewise */

/* A type of the source, as the debug information has it. It is all zero when that says nothing. */
typedef struct {
    const Dwarf *dwarf;
    uint64_t entry;
} PtxSourceType;

typedef struct {
    char *path;      /* from the whole value: "", or such as ".rows[1].data" */
    uint64_t offset; /* likewise; the debug information is untrusted, so it may lie outside */
    PtxSourceType target;
    uint64_t target_bytes; /* or 0 if the target can hold no pointers */
} PtxPointer;

/* The pointers within a value of that type, as PtxPointer. The caller frees the array, which owns the paths.
 */
GArray *ptx_pointers_in(PtxSourceType type);

typedef struct {
    uint32_t offset; /* in the kernel's parameter block */
    uint32_t size_bytes;
    bool is_floating; /* a float or double by itself */
    const char *name; /* or NULL */
    PtxSourceType type;
} PtxParameter;

typedef struct {
    const char *mangled_name;
    const char *name;  /* as the student wrote it: "add", not "_Z3addPiS_S_" */
    Location location; /* of its definition */
    size_t unit;
    const PtxParameter *parameters;
    size_t parameter_count;
    uint32_t parameter_bytes;
    uint32_t static_shared_bytes;
    uint32_t
        local_bytes; /* the least that each thread needs: its own frame, and the largest that it may call */
    const char *largest_local; /* the name of the largest variable in those, or NULL */
    Location largest_local_location;
    uint32_t max_block_threads; /* from __launch_bounds__, or 0 */
    bool is_thrusts;            /* it is defined in a header of Thrust or CUB */
    unsigned libraries;         /* whose algorithms it contains or may call */
} PtxKernelInfo;

/* The PTX of one source. */
typedef struct {
    const char *text;
    size_t length;
} PtxUnit;

typedef struct {
    const PtxUnit *units;
    size_t unit_count;
    bool is_relocatable; /* the units see each other's public names; otherwise each stands alone */
    /* The location of line 1 of the file that a .file entry names, or 0. Code from a file that has none is
     * blamed on the nearest caller that has. */
    Location (*locate_file)(const void *context, const char *path);
    const void *context;
} PtxSources;

/* Makes one module of all the units. An instruction that we do not model is no error here: it stops the
 * launch that reaches it. On failure, returns NULL with an ERROR_UNMODELLED that names the place. */
PtxModule *ptx_link(const PtxSources *sources, GError **error);

/* The same for one unit, in which only the file with that base name has locations. */
PtxModule *ptx_parse(const char *text, size_t length, const char *source_name, GError **error);
void ptx_module_free(PtxModule *module);

/* Whether a kernel or variable of unit `owner` goes by its name in unit `user`. */
bool ptx_unit_sees(const PtxModule *module, size_t user, size_t owner);

/* The texts that a GPU needs in order to run that unit's kernels. The caller frees the array alone. */
const char **ptx_unit_texts(const PtxModule *module, size_t unit);

/* What the code of a module contains. */
typedef enum {
    PTX_LOADS_BYTES = 1, /* or pairs of them */
    PTX_USES_DOUBLES = 2,
    PTX_CALLS_BY_POINTER = 4,
    PTX_MAY_VARY =
        8, /* from run to run or from card to card: by atomics, clocks, tensor cores or approximations */
    PTX_HAS_SYSTEM_SCOPE = 16,    /* so a kernel may share memory with the host while it runs */
    PTX_USES_DEVICE_RUNTIME = 32, /* its kernels may launch others */
    PTX_USES_TEXTURES = 64,       /* or surfaces */
    PTX_USES_MBARRIERS = 128,     /* as cuda::barrier does from sm_80 on */
} PtxTrait;

/* The newest target among its units, as in sm_80. */
int ptx_capability(const PtxModule *module);

bool ptx_has(const PtxModule *module, PtxTrait trait);

/* NULL when that unit, or else the first, sees no such .entry. */
const PtxFunction *ptx_find_kernel_in(const PtxModule *module, size_t unit, const char *mangled_name);
const PtxFunction *ptx_find_kernel(const PtxModule *module, const char *mangled_name);
const PtxKernelInfo *ptx_kernel_info(const PtxFunction *kernel);

/* The module's .global and .const variables. */
typedef struct {
    const char *mangled_name;
    const char *name; /* as the student wrote it, or NULL for one that the compiler made */
    size_t unit;
    uint64_t size_bytes;
    bool managed;
    bool constant; /* __constant__ */
    PtxSourceType type;
} PtxVariableInfo;

size_t ptx_variable_count(const PtxModule *module);
const PtxVariableInfo *ptx_variable_info(const PtxModule *module, size_t index);

/* Writes a variable's first value, all size_bytes of it. `addresses` has each variable's device address,
 * by index, because an initialiser may point at another variable. */
void ptx_variable_first_value(const PtxModule *module, size_t index, const uint64_t *addresses, void *bytes);
