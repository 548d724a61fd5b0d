/* Reads a function's body: its scopes, labels and source lines. */
#include "harness/ptx/parser.h"

static bool may_vary(const Instruction *instruction) {
    uint64_t special = instruction->detail / 4;
    if (instruction->opcode == OP_SPECIAL)
        return special == SPECIAL_WARPID || special == SPECIAL_SMID || special >= SPECIAL_CLOCK;
    bool is_access = instruction->opcode == OP_LD || instruction->opcode == OP_ST;
    return instruction->opcode == OP_ATOM || instruction->opcode == OP_RED ||
           instruction->opcode == OP_ACTIVEMASK || instruction->opcode == OP_MATRIX_MULTIPLY ||
           instruction->modifiers & (is_access ? MOD_STRONG : MOD_APPROX);
}

static unsigned traits_of(const Instruction *instruction) {
    bool loads_bytes = instruction->opcode == OP_LD && instruction->space != SPACE_PARAM &&
                       type_bits(instruction->type) < 32;
    bool uses_doubles = instruction->type == TYPE_F64 || instruction->second_type == TYPE_F64;
    return (loads_bytes ? PTX_LOADS_BYTES : 0) | (uses_doubles ? PTX_USES_DOUBLES : 0) |
           (instruction->opcode >= OP_TEX ? PTX_USES_TEXTURES : 0) |
           (instruction->opcode == OP_MBARRIER_INIT ? PTX_USES_MBARRIERS : 0) |
           (may_vary(instruction) ? PTX_MAY_VARY : 0) |
           (instruction->modifiers & MOD_SYSTEM_SCOPE ? PTX_HAS_SYSTEM_SCOPE : 0);
}

void parser_emit(Parser *parser, Instruction instruction) {
    if (++parser->instruction_count > MAX_INSTRUCTIONS)
        parser_fail(parser, "too many instructions");
    instruction.location = parser->location;
    instruction.is_thrusts = parser->is_in_thrust;
    parser->module->traits |= traits_of(&instruction);
    parser->module->exits_in_calls |= instruction.opcode == OP_EXIT && !parser->function->is_kernel;
    g_array_append_val(parser->function->code, instruction);
}

void parser_use_label(Parser *parser, Token label, GArray *table, uint32_t position) {
    if (++parser->symbol_count > MAX_SYMBOLS)
        parser_fail(parser, "too many branches");
    LabelUse use = {label, table, position};
    g_array_append_val(parser->label_uses, use);
}

/* Inline assembly repeats its labels in separate braces, so the innermost scope decides first. */
static void resolve_labels(Parser *parser) {
    const Scope *scope = &parser->scopes[parser->scope_count - 1];
    guint unresolved = scope->first_label_use;
    for (guint i = unresolved; i < parser->label_uses->len; i++) {
        LabelUse use = g_array_index(parser->label_uses, LabelUse, i);
        g_autofree char *name = g_strndup(use.label.text, use.label.length);
        const Symbol *symbol = g_hash_table_lookup(scope->symbols, name);
        if (!symbol || symbol->kind != SYMBOL_LABEL)
            g_array_index(parser->label_uses, LabelUse, unresolved++) = use;
        else if (use.table)
            g_array_index(use.table, uint32_t, use.position) = symbol->index;
        else
            g_array_index(parser->function->code, Instruction, use.position).detail = symbol->index;
    }
    g_array_set_size(parser->label_uses, unresolved);
}

/* position := FILE LINE COLUMN
 * Sets *location, unless that is set already and is as much the student's. */
static bool parse_position(Parser *parser, Location *location) {
    Token numbers[3];
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (!lexer_accept_kind(&parser->lexer, TOKEN_INTEGER, &numbers[i]))
            return false;
    Location found = parser_locate(parser, numbers[0].value, numbers[1].value);
    if (*location == 0 || (location_is_staffs(*location) && location_is_students(found)))
        *location = found;
    return true;
}

static void note_library(Parser *parser, uint64_t file) {
    PtxKernelInfo *info = &parser->function->info;
    unsigned header = GPOINTER_TO_UINT(g_hash_table_lookup(parser->headers, GSIZE_TO_POINTER(file)));
    info->libraries |= header & ~(unsigned)HEADER_IS_THRUSTS;
    parser->is_in_thrust = header & HEADER_IS_THRUSTS;
    if (!parser->has_position)
        info->is_thrusts = parser->is_in_thrust;
    parser->has_position = true;
    /* The library's own function does not stand at the line of a functor that is inlined in it. */
    if (info->is_thrusts && parser->is_in_thrust)
        parser->location = 0;
}

/* location := ".loc" position ["," "function_name" NAME ["+" INTEGER] "," "inlined_at" position]
 * Code inlined from a library or from the staff's header keeps the student's line that came before it. */
static bool parse_location(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    Location location = 0;
    note_library(parser, lexer->token.value);
    if (!parse_position(parser, &location))
        return false;
    if (lexer_accept(lexer, ',')) {
        while (!token_spells(&lexer->token, "inlined_at"))
            if (lexer_take(lexer).kind == TOKEN_END)
                return false;
        lexer_take(lexer);
        if (!parse_position(parser, &location))
            return false;
    }
    if (location == 0 ||
        (location_is_staffs(location) && location_is_students(parser->function->info.location)))
        return true;
    parser->location = location;
    if (!parser->function->is_students)
        parser->function->info.location = location;
    parser->function->is_students = true;
    return true;
}

/* branch-table := ".branchtargets" NAME ("," NAME)* ";" */
static bool parse_branch_table(Parser *parser, const Token *name) {
    GPtrArray *tables = parser->function->branch_tables;
    if (!parser_define(parser, name, (Symbol){.kind = SYMBOL_BRANCH_TABLE, .index = tables->len}))
        return false;
    GArray *table = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    g_ptr_array_add(tables, table);
    do {
        Token label;
        if (!lexer_accept_kind(&parser->lexer, TOKEN_NAME, &label) || parser->problem)
            return false;
        parser_use_label(parser, label, table, table->len);
        g_array_set_size(table, table->len + 1);
    } while (lexer_accept(&parser->lexer, ','));
    return lexer_accept(&parser->lexer, ';');
}

/* label := NAME ":" [branch-table | (".callprototype" | ".calltargets") ... ";"] */
static bool parse_label(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    Token name = lexer_take(lexer);
    lexer_take(lexer);
    if (lexer_accept_directive(lexer, "branchtargets"))
        return parse_branch_table(parser, &name);
    if (token_spells(&lexer->token, "callprototype"))
        parser->module->traits |= PTX_CALLS_BY_POINTER;
    if (lexer_accept_directive(lexer, "callprototype") || lexer_accept_directive(lexer, "calltargets"))
        return parser_skip_statement(parser);
    source_variables_note_label(parser, &name);
    return parser_define(parser, &name, (Symbol){.kind = SYMBOL_LABEL, .index = parser->function->code->len});
}

static bool at_label(const Parser *parser) {
    Lexer ahead = parser->lexer;
    return lexer_take(&ahead).kind == TOKEN_NAME && lexer_at(&ahead, ':');
}

/* statement := location | registers | local-variable | shared-variable | variable
 *            | ".param" declaration ";" | ".pragma" ... ";" | label | instruction | ";" */
static bool parse_statement(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    if (lexer_accept(lexer, ';'))
        return true;
    if (lexer->token.kind != TOKEN_DIRECTIVE)
        return at_label(parser) ? parse_label(parser) : parse_instruction(parser);
    if (lexer_accept_directive(lexer, "loc"))
        return parse_location(parser);
    if (lexer_accept_directive(lexer, "reg"))
        return parse_registers(parser);
    if (lexer_accept_directive(lexer, "local"))
        return parse_local_variable(parser);
    if (lexer_accept_directive(lexer, "shared"))
        return parse_shared_variable(parser);
    if (lexer_accept_directive(lexer, "global"))
        return parse_variable(parser, SPACE_GLOBAL);
    if (lexer_accept_directive(lexer, "const"))
        return parse_variable(parser, SPACE_CONST);
    if (lexer_accept_directive(lexer, "param")) {
        Declaration declaration;
        return parse_declaration(parser, &declaration) && parser_define_parameter(parser, &declaration) &&
               lexer_accept(lexer, ';');
    }
    return lexer_accept_directive(lexer, "pragma") && parser_skip_statement(parser);
}

/* A local variable reaches to the start of the next. The debug information may later say less. */
static void measure_locals(PtxFunction *function) {
    LocalVariable *locals = (LocalVariable *)function->locals->data;
    for (guint i = 0; i < function->locals->len; i++) {
        uint32_t end = function->frame_bytes;
        for (guint j = 0; j < function->locals->len; j++)
            if (locals[j].offset > locals[i].offset)
                end = MIN(end, locals[j].offset);
        locals[i].size_bytes = end - locals[i].offset;
    }
}

/* body := "{" (statement | body)* "}" */
bool parse_body(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    parser->location = 0;
    parser->has_position = parser->is_in_thrust = false;
    g_hash_table_remove_all(parser->literals);

    if (!lexer_at(lexer, '{'))
        return false;
    int outside = parser->scope_count;
    do {
        if (lexer_accept(lexer, '{')) {
            parser_open_scope(parser);
        } else if (lexer_accept(lexer, '}')) {
            resolve_labels(parser);
            if (parser->scope_count == outside + 1)
                source_variables_note_registers(parser);
            parser_close_scope(parser);
        } else if (!parse_statement(parser)) {
            return false;
        }
    } while (parser->scope_count > outside && !parser->problem);

    if (parser->label_uses->len > 0)
        return parser_fail(parser, "a branch names an unknown label");
    parser_emit(parser, (Instruction){.opcode = OP_RET, .guard = NO_REGISTER});
    measure_locals(parser->function);
    tidy_function(parser->function);
    vectors_mark_split(parser->function);
    return !parser->problem;
}
