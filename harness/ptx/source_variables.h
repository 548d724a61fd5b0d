/* The variables that the student wrote, and where the code keeps each of them.
 *
 * Even with -G, nvcc gives every assignment a new register. Its location lists say which register holds a
 * variable over a range of the code as it is laid out, which is wrong wherever a thread jumps into a range.
 * So a range is read as events: a thread that passes its start has just given the variable that register's
 * value, and so has one that sets the register within it. An assignment whose value is never used may leave
 * no code, and then there is no event. */
#pragma once

#include "harness/ptx/module.h"

/* A label, of the kind that the debug information refers to. */
typedef struct {
    uint32_t pc;
    bool
        ends_instruction; /* it is passed on leaving the instruction before `pc`, and not by a jump to `pc` */
    bool is_lost;         /* tidying has removed all that set it apart from its neighbours */
} CodeLabel;

/* The variable is in that register from `start` until `end`. */
typedef struct {
    uint32_t variable;
    uint32_t number; /* NO_REGISTER where it is somewhere that we cannot read */
    CodeLabel start, end;
} RegisterRange;

typedef enum {
    HOME_UNKNOWN,
    HOME_REGISTERS, /* see the function's ranges */
    HOME_FRAME,     /* `place` is its offset */
    HOME_PARAMETER, /* `place` is its first register */
    HOME_CONSTANT,  /* `place` is its value */
} VariableHome;

typedef struct {
    const char *name;
    Location location;
    PtxSourceType type;
    uint32_t size_bytes;
    uint32_t start_pc, end_pc; /* its scope */
    VariableHome home;
    uint64_t place;
    bool is_parameter; /* of the function itself, and not of one that is inlined in it */
    bool is_reassigned;
} SourceVariable;

/* Of a function that starts in the program's own files. */
struct SourceVariables {
    GArray *labels;         /* CodeLabel */
    GArray *register_names; /* uint64_t, by register: its name as DWARF spells it, or 0 */
    GArray *variables;      /* SourceVariable */
    GArray *ranges;         /* RegisterRange */
};

void source_variables_free(SourceVariables *source);
