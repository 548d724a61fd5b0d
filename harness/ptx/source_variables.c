/* Finds each function's variables in the DWARF. */
#include "harness/ptx/source_variables.h"

#include <string.h>

#include "harness/ptx/dwarf.h"
#include "harness/ptx/parser.h"

enum { MOST_VARIABLES = 1 << 10, MOST_RANGES = 1 << 13, MOST_SCOPE_DEPTH = 64, LABEL_FUNCTION_SHIFT = 32 };

static SourceVariables *source_variables_new(void) {
    SourceVariables *source = g_new(SourceVariables, 1);
    *source = (SourceVariables){
        g_array_new(FALSE, FALSE, sizeof(CodeLabel)), g_array_new(FALSE, TRUE, sizeof(uint64_t)),
        g_array_new(FALSE, FALSE, sizeof(SourceVariable)), g_array_new(FALSE, FALSE, sizeof(RegisterRange))};
    return source;
}

void source_variables_free(SourceVariables *source) {
    if (!source)
        return;
    g_array_unref(source->labels);
    g_array_unref(source->register_names);
    g_array_unref(source->variables);
    g_array_unref(source->ranges);
    g_free(source);
}

void source_variables_note_label(Parser *parser, const Token *name) {
    PtxFunction *function = parser->function;
    if (!function->source && function->is_students && function->code->len == 0)
        function->source = source_variables_new();
    if (!function->source)
        return;
    GArray *labels = function->source->labels;
    parser_note_debug_symbol(
        parser, name, FUNCTION_WINDOW + ((uint64_t)function->index << LABEL_FUNCTION_SHIFT) + labels->len);
    g_array_append_vals(labels, &(CodeLabel){.pc = function->code->len}, 1);
}

/* DWARF's number for a register is its name, read as one big-endian integer. */
void source_variables_note_registers(Parser *parser) {
    const PtxFunction *function = parser->function;
    if (!function->source)
        return;
    GArray *names = g_array_set_size(function->source->register_names, function->register_bits->len);
    GHashTableIter symbols;
    g_hash_table_iter_init(&symbols, parser->scopes[parser->scope_count - 1].symbols);
    for (void *name, *value; g_hash_table_iter_next(&symbols, &name, &value);) {
        const Symbol *symbol = value;
        if (symbol->kind != SYMBOL_REGISTER || symbol->index >= names->len || strlen(name) > sizeof(uint64_t))
            continue;
        uint64_t *number = &g_array_index(names, uint64_t, symbol->index);
        for (const uint8_t *letter = name; *letter; letter++)
            *number = *number << 8 | *letter;
    }
}

typedef struct {
    CodeLabel start, end;
    bool is_inlined;
} CodeScope;

typedef struct {
    const Parser *parser;
    const Dwarf *dwarf;
    const PtxFunction *function;
    GHashTable *registers; /* their names to their numbers + 1 */
} Reader;

static uint64_t function_of_label(uint64_t symbol) {
    return (symbol - FUNCTION_WINDOW) >> LABEL_FUNCTION_SHIFT;
}

static bool find_label(const Reader *reader, uint64_t symbol, CodeLabel *label) {
    const GArray *labels = reader->function->source->labels;
    if (function_of_label(symbol) != reader->function->index || (uint32_t)symbol >= labels->len)
        return false;
    *label = g_array_index(labels, CodeLabel, (uint32_t)symbol);
    return true;
}

/* location := OPERATOR_REGISTER NAME */
static uint32_t find_register(const Reader *reader, Bytes location) {
    if (dwarf_read_fixed(&location, 1) != OPERATOR_REGISTER)
        return NO_REGISTER;
    const uint64_t name = dwarf_read_leb128(&location);
    if (location.has_failed || location.next < location.end)
        return NO_REGISTER;
    return GPOINTER_TO_UINT(g_hash_table_lookup(reader->registers, GSIZE_TO_POINTER(name))) - 1;
}

/* list := (START END LENGTH location)* 0 0 */
static bool read_location_list(const Reader *reader, uint64_t offset) {
    const GByteArray *section = reader->parser->debug_locations;
    const SourceVariables *source = reader->function->source;
    if (offset >= section->len)
        return false;
    Bytes list = {section->data + offset, section->data + section->len, false};
    const guint known = source->ranges->len;
    while (source->ranges->len < MOST_RANGES) {
        const uint64_t start = dwarf_read_fixed(&list, 8), end = dwarf_read_fixed(&list, 8);
        if (start == 0 && end == 0 && !list.has_failed)
            return true;
        RegisterRange range = {.variable = source->variables->len};
        if (!find_label(reader, start, &range.start) || !find_label(reader, end, &range.end))
            break;
        range.number = find_register(reader, dwarf_read_block(&list, dwarf_read_fixed(&list, 2)));
        g_array_append_val(source->ranges, range);
    }
    /* A part of the list would leave the variable with an old value. */
    g_array_set_size(source->ranges, known);
    return false;
}

/* A parameter whose address is taken lives on in its copy. */
static void place_parameter(const PtxFunction *function, SourceVariable *variable, uint64_t first_register) {
    for (guint i = 0; i < function->spills->len; i++) {
        const Spill *spill = &g_array_index(function->spills, Spill, i);
        if (spill->first_register == first_register && variable->size_bytes <= spill->size_bytes) {
            variable->home = HOME_FRAME;
            variable->place = spill->offset;
            return;
        }
    }
    if (first_register + parameter_register_count(variable->size_bytes) <= function->register_bits->len) {
        variable->home = HOME_PARAMETER;
        variable->place = first_register;
    }
}

/* Any other variable is called constant as soon as the compiler has seen only one of its values. */
static bool is_declared_constant(const Dwarf *dwarf, uint64_t type) {
    Bytes bytes = dwarf_entry_at(dwarf, type);
    return dwarf_read_entry(dwarf, &bytes).tag == TAG_CONST;
}

static void place_variable(const Reader *reader, const Entry *entry, SourceVariable *variable) {
    const PtxFunction *function = reader->function;
    const uint32_t number = find_register(reader, entry->location);
    uint64_t symbol = 0, offset = 0;
    if (entry->has_location_list) {
        variable->home = read_location_list(reader, entry->location_list) ? HOME_REGISTERS : HOME_UNKNOWN;
        variable->is_reassigned = true;
    } else if (number != NO_REGISTER) {
        /* It has one value, which it gets when that register is set. */
        const CodeLabel start = {.is_lost = true}, end = {.pc = UINT32_MAX};
        g_array_append_vals(function->source->ranges,
                            &(RegisterRange){function->source->variables->len, number, start, end}, 1);
        variable->home = HOME_REGISTERS;
    } else if (entry->has_constant && is_declared_constant(reader->dwarf, variable->type.entry)) {
        variable->home = HOME_CONSTANT;
        variable->place = entry->constant;
    } else if (!dwarf_read_address(entry->location, &symbol, &offset)) {
        return;
    } else if (symbol == LOCAL_WINDOW + function->index && offset <= function->frame_bytes &&
               variable->size_bytes <= function->frame_bytes - offset) {
        variable->home = HOME_FRAME;
        variable->place = offset;
    } else if (WINDOW_OF(symbol) == WINDOW_OF(PARAMETER_WINDOW) && offset == 0) {
        place_parameter(function, variable, symbol - PARAMETER_WINDOW);
    }
}

/* One whose home is unknown is kept, since it hides another of its name. */
static void add_variable(const Reader *reader, const Entry *entry, CodeScope scope) {
    Bytes origin = dwarf_entry_at(reader->dwarf, entry->origin);
    const Entry declared = entry->origin ? dwarf_read_entry(reader->dwarf, &origin) : *entry;
    SourceVariable variable = {
        .name = declared.name,
        .location = parser_locate(reader->parser, declared.file, declared.line),
        .type = {reader->dwarf, declared.type},
        .size_bytes = (uint32_t)MIN(dwarf_type_bytes(reader->dwarf, declared.type), MAX_TYPE_BYTES),
        .start_pc = scope.start.pc,
        .end_pc = scope.end.pc,
        .is_parameter = entry->tag == TAG_PARAMETER && !scope.is_inlined};
    GArray *variables = reader->function->source->variables;
    if (!variable.name || !variable.location || variables->len == MOST_VARIABLES)
        return;
    if (variable.size_bytes > 0)
        place_variable(reader, entry, &variable);
    g_array_append_val(variables, variable);
}

static void read_scopes(const Reader *reader, Bytes children) {
    CodeScope scopes[MOST_SCOPE_DEPTH] = {{.end = {.pc = UINT32_MAX}}};
    for (int depth = 0; depth >= 0 && depth + 1 < MOST_SCOPE_DEPTH && !children.has_failed;) {
        const Entry entry = dwarf_read_entry(reader->dwarf, &children);
        if (entry.tag == TAG_VARIABLE || entry.tag == TAG_PARAMETER)
            add_variable(reader, &entry, scopes[depth]);
        if (entry.tag == 0) {
            depth--;
        } else if (entry.has_children) {
            CodeScope scope = {.is_inlined = scopes[depth].is_inlined || entry.tag == TAG_INLINED};
            if (!find_label(reader, entry.low_pc, &scope.start) ||
                !find_label(reader, entry.high_pc, &scope.end))
                scope.end = scope.start;
            scopes[++depth] = scope;
        }
    }
}

void source_variables_read(const Parser *parser, const Dwarf *dwarf, uint64_t first_label,
                           const uint8_t *children, const uint8_t *end) {
    const GPtrArray *functions = parser->module->functions;
    if (function_of_label(first_label) >= functions->len)
        return;
    const PtxFunction *function = functions->pdata[function_of_label(first_label)];
    /* The names are used up, so that hostile entries cannot have one function read again and again. */
    if (!function->source || function->source->register_names->len == 0)
        return;
    GArray *names = function->source->register_names;
    g_autoptr(GHashTable) registers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < names->len; i++)
        if (g_array_index(names, uint64_t, i))
            g_hash_table_insert(registers, GSIZE_TO_POINTER(g_array_index(names, uint64_t, i)),
                                GUINT_TO_POINTER(i + 1));
    g_array_set_size(names, 0);
    read_scopes(&(Reader){parser, dwarf, function, registers}, (Bytes){children, end, false});
}
