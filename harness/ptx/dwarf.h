/* Reads the entries of one unit's DWARF. It is only a refinement, so what we cannot read is passed over. */
#pragma once

#include "harness/ptx/ptx.h"

/* The numbers of the DWARF standard. */
enum {
    TAG_ARRAY = 0x01,
    TAG_CLASS,
    TAG_ENUMERATION = 0x04,
    TAG_PARAMETER,
    TAG_MEMBER = 0x0D,
    TAG_POINTER = 0x0F,
    TAG_REFERENCE
};
enum {
    TAG_STRUCT = 0x13,
    TAG_TYPEDEF = 0x16,
    TAG_UNION,
    TAG_BASE_CLASS = 0x1C,
    TAG_INLINED,
    TAG_SUBRANGE = 0x21,
    TAG_BASE = 0x24,
    TAG_CONST = 0x26
};
enum { TAG_FUNCTION = 0x2E, TAG_VARIABLE = 0x34, TAG_VOLATILE, TAG_RESTRICT = 0x37 };
enum { OPERATOR_ADDRESS = 0x03, OPERATOR_PLUS = 0x23, OPERATOR_REGISTER = 0x90 };

enum { POINTER_BYTES = 8, MAX_TYPE_DEPTH = 32, MAX_DIMENSIONS = 16, MAX_TYPE_BYTES = 1 << 30 };

/* Past its end it reads zeros, and has failed. */
typedef struct {
    const uint8_t *next, *end;
    bool has_failed;
} Bytes;

typedef struct {
    uint64_t tag; /* 0 ends a list of children */
    bool has_children;
    Bytes location;                  /* of a variable, or of a member in its struct */
    const char *name, *mangled_name; /* or NULL */
    uint64_t size_bytes, count, file, line, encoding, bit_size;
    uint64_t low_pc, high_pc; /* labels */
    bool has_location_list, has_constant;
    uint64_t location_list, constant;
    uint64_t type, origin; /* offsets of other entries */
} Entry;

/* Copies both sections. */
Dwarf *dwarf_new(const GByteArray *entries, const GByteArray *abbreviations);
void dwarf_free(void *data);

Bytes dwarf_first_entry(const Dwarf *dwarf);
Bytes dwarf_entry_at(const Dwarf *dwarf, uint64_t offset);
Entry dwarf_read_entry(const Dwarf *dwarf, Bytes *bytes);
uint64_t dwarf_read_fixed(Bytes *bytes, unsigned size_bytes);
uint64_t dwarf_read_leb128(Bytes *bytes);
Bytes dwarf_read_block(Bytes *bytes, uint64_t length);

/* For a location that is a symbol's address, and perhaps an offset from it. */
bool dwarf_read_address(Bytes location, uint64_t *symbol, uint64_t *offset);

/* For a member or a base class whose place in its struct is a plain offset. */
bool dwarf_read_member_offset(const Entry *member, uint64_t *offset);
/* NULL for a base class, which nvcc lists as a member with a name of its own making. */
const char *dwarf_member_name(const Entry *member);

/* The entry of a type, past its typedefs and qualifiers. `children` is left at what follows it. */
Entry dwarf_plain_type(const Dwarf *dwarf, uint64_t type, Bytes *children);

/* An array's entry is followed by one for each dimension. Returns 0 for too many elements, or none. */
uint64_t dwarf_read_element_count(const Dwarf *dwarf, Bytes *children);

/* 0 when it is not known. */
uint64_t dwarf_type_bytes(const Dwarf *dwarf, uint64_t type);
