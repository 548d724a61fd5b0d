/* Reads the module's DWARF for what the code does not say: the names, lines and exact sizes of local
 * variables, the lines of shared ones, and the types of kernels' parameters and of the module's variables. */
#include "harness/ptx/dwarf.h"
#include "harness/ptx/parser.h"

#include <string.h>

enum { MAX_SECTION_BYTES = 1 << 24 };

typedef struct {
    Parser *parser;
    const Dwarf *dwarf;
} DebugInfo;

/* data := (".b8" | ".b16" | ".b32" | ".b64") value ("," value)*
 * value := (NUMBER | NAME | DIRECTIVE) ["+" NUMBER]
 * A name stands for its entry in debug_symbols. Any other, and a section's, stands for zero. */
static void parse_data(Parser *parser, GByteArray *section) {
    Lexer *lexer = &parser->lexer;
    Token directive = lexer_take(lexer);
    unsigned size_bytes = type_bits(token_type(&directive)) / 8;
    if (directive.kind != TOKEN_DIRECTIVE || size_bytes == 0)
        return;
    do {
        Token token = lexer_take(lexer);
        if (token.kind == TOKEN_NAME) {
            g_autofree char *name = g_strndup(token.text, token.length);
            token.value = GPOINTER_TO_SIZE(g_hash_table_lookup(parser->debug_symbols, name));
        }
        if (lexer_accept(lexer, '+'))
            token.value += lexer_take(lexer).value;
        if (section->len < MAX_SECTION_BYTES)
            g_byte_array_append(section, (const uint8_t *)&token.value, size_bytes);
    } while (lexer_accept(lexer, ','));
}

/* section := ".section" DIRECTIVE "{" (data | label)* "}" */
bool parse_section(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    GByteArray *section = NULL;
    if (lexer_accept_directive(lexer, "debug_info"))
        section = parser->debug_info;
    else if (lexer_accept_directive(lexer, "debug_abbrev"))
        section = parser->debug_abbreviations;
    else if (lexer_accept_directive(lexer, "debug_loc"))
        section = parser->debug_locations;
    while (!lexer_accept(lexer, '}')) {
        if (lexer->token.kind == TOKEN_END)
            return false;
        if (section)
            parse_data(parser, section);
        else
            lexer_take(lexer);
    }
    return true;
}

static void describe_local(const DebugInfo *info, const Entry *entry, PtxFunction *function, uint64_t offset,
                           Location location) {
    if (!entry->name)
        return;
    const uint64_t size_bytes = MIN(dwarf_type_bytes(info->dwarf, entry->type), function->frame_bytes);
    if (size_bytes > function->largest_local.size_bytes)
        function->largest_local =
            (LocalVariable){(uint32_t)offset, (uint32_t)size_bytes, entry->name, location};
    guint index = function_find_local(function, offset);
    if (index == function->locals->len)
        return;
    LocalVariable *local = &g_array_index(function->locals, LocalVariable, index);
    if (local->name)
        return;
    local->name = entry->name;
    local->location = location;
    if (size_bytes > 0 && size_bytes < local->size_bytes)
        local->size_bytes = (uint32_t)size_bytes;
}

static void describe_shared(SharedVariable *variable, const DebugInfo *info, const Entry *entry,
                            Location location) {
    if (variable->size_bytes > 0)
        variable->location = location;
    if (variable->type.dwarf != info->dwarf || variable->type.entry != entry->type ||
        g_strcmp0(variable->declared_name, entry->name) != 0)
        variable->declarations++;
    variable->declared_name = entry->name;
    variable->type = (PtxSourceType){info->dwarf, entry->type};
}

static void describe_variable(const DebugInfo *info, Entry entry) {
    const PtxModule *module = info->parser->module;
    uint64_t symbol = 0, offset = 0;
    if (!dwarf_read_address(entry.location, &symbol, &offset))
        return;
    /* A variable of an inlined function is described where the function is. */
    if (entry.origin) {
        Bytes origin = dwarf_entry_at(info->dwarf, entry.origin);
        entry = dwarf_read_entry(info->dwarf, &origin);
    }
    Location location = parser_locate(info->parser, entry.file, entry.line);
    if (symbol - SHARED_WINDOW < module->shared->len)
        describe_shared(&g_array_index(module->shared, SharedVariable, symbol - SHARED_WINDOW), info, &entry,
                        location);
    else if (symbol - LOCAL_WINDOW < module->functions->len)
        describe_local(info, &entry, module->functions->pdata[symbol - LOCAL_WINDOW], offset, location);
}

static const Symbol *find_symbol(const DebugInfo *info, const Entry *entry, SymbolKind kind) {
    const char *name = entry->mangled_name;
    const Symbol *symbol =
        name ? parser_find(info->parser, &(Token){.kind = TOKEN_NAME, .text = name, .length = strlen(name)})
             : NULL;
    return symbol && symbol->kind == kind ? symbol : NULL;
}

static void describe_module_variable(const DebugInfo *info, const Entry *entry) {
    const Symbol *symbol = find_symbol(info, entry, SYMBOL_VARIABLE);
    if (symbol)
        g_array_index(info->parser->module->variables, Variable, symbol->index).info.type =
            (PtxSourceType){info->dwarf, entry->type};
}

/* A function's parameters are its first children. */
static void describe_parameters(const DebugInfo *info, const Entry *function, Bytes children) {
    const Symbol *symbol = find_symbol(info, function, SYMBOL_FUNCTION);
    if (!symbol)
        return;
    const PtxFunction *kernel = info->parser->module->functions->pdata[symbol->index];
    for (guint i = 0; i < kernel->kernel_parameters->len; i++) {
        PtxParameter *parameter = &g_array_index(kernel->kernel_parameters, PtxParameter, i);
        const Entry entry = dwarf_read_entry(info->dwarf, &children);
        if (entry.tag != TAG_PARAMETER || dwarf_type_bytes(info->dwarf, entry.type) != parameter->size_bytes)
            return;
        parameter->name = entry.name;
        parameter->type = (PtxSourceType){info->dwarf, entry.type};
    }
}

void debug_info_apply(Parser *parser) {
    if (parser->debug_info->len == 0 || parser->debug_abbreviations->len == 0)
        return;
    Dwarf *dwarf = dwarf_new(parser->debug_info, parser->debug_abbreviations);
    g_ptr_array_add(parser->module->dwarfs, dwarf);
    const DebugInfo info = {parser, dwarf};
    for (Bytes bytes = dwarf_first_entry(dwarf); bytes.next < bytes.end && !bytes.has_failed;) {
        const Entry entry = dwarf_read_entry(dwarf, &bytes);
        if (entry.tag == TAG_VARIABLE) {
            describe_variable(&info, entry);
            describe_module_variable(&info, &entry);
        } else if (entry.tag == TAG_FUNCTION && entry.has_children) {
            describe_parameters(&info, &entry, bytes);
            source_variables_read(parser, dwarf, entry.low_pc, bytes.next, bytes.end);
        }
    }
}
