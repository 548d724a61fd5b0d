/* Decodes one instruction by the table in opcodes.h. One that fits no row becomes OP_UNMODELLED. */
#include "harness/ptx/parser.h"

#include <string.h>

enum { MAX_WORDS = 12, MAX_VECTOR = 4, MAX_QUOTED_LENGTH = 100 };

typedef struct {
    const char *spelling;
    const char *operands;
    unsigned types, modifiers;
} Row;

static const Row rows[] = {
#define X(id, spelling, operands, types, modifiers, flow, handler) {spelling, operands, types, modifiers},
    PTX_OPCODES(X)
#undef X
};

typedef struct {
    const char *spellings; /* separated by spaces */
    unsigned bits;
    uint8_t value; /* for the field of Instruction that goes with the bits, if any */
} Modifier;

enum { LT = COMPARE_LESS, EQ = COMPARE_EQUAL, GT = COMPARE_GREATER, UN = COMPARE_UNORDERED };

/* clang-format off */
static const Modifier modifiers[] = {
    {"rn", MOD_ROUND, ROUND_NEAREST}, {"rz", MOD_ROUND, ROUND_ZERO},
    {"rm", MOD_ROUND, ROUND_DOWN}, {"rp", MOD_ROUND, ROUND_UP},
    {"rni", MOD_ROUND_INTEGER, ROUND_NEAREST}, {"rzi", MOD_ROUND_INTEGER, ROUND_ZERO},
    {"rmi", MOD_ROUND_INTEGER, ROUND_DOWN}, {"rpi", MOD_ROUND_INTEGER, ROUND_UP},
    {"ftz", MOD_FTZ, 0}, {"sat", MOD_SAT, 0}, {"approx", MOD_APPROX, 0}, {"full", MOD_APPROX | MOD_FULL, 0},
    {"hi", MOD_HI, 0}, {"lo", MOD_LO, 0}, {"cc", MOD_CC, 0},
    {"eq", MOD_COMPARE, EQ}, {"ne", MOD_COMPARE, LT | GT},
    {"lt lo", MOD_COMPARE, LT}, {"le ls", MOD_COMPARE, LT | EQ},
    {"gt hi", MOD_COMPARE, GT}, {"ge hs", MOD_COMPARE, GT | EQ},
    {"equ", MOD_COMPARE, UN | EQ}, {"neu", MOD_COMPARE, UN | LT | GT},
    {"ltu", MOD_COMPARE, UN | LT}, {"leu", MOD_COMPARE, UN | LT | EQ},
    {"gtu", MOD_COMPARE, UN | GT}, {"geu", MOD_COMPARE, UN | GT | EQ},
    {"num", MOD_COMPARE, LT | EQ | GT}, {"nan", MOD_COMPARE, UN},
    {"and", MOD_OPERATION, OPERATION_AND}, {"or", MOD_OPERATION, OPERATION_OR},
    {"xor", MOD_OPERATION, OPERATION_XOR}, {"add", MOD_OPERATION, OPERATION_ADD},
    {"inc", MOD_OPERATION, OPERATION_INC}, {"dec", MOD_OPERATION, OPERATION_DEC},
    {"min", MOD_OPERATION, OPERATION_MIN}, {"max", MOD_OPERATION, OPERATION_MAX},
    {"exch", MOD_OPERATION, OPERATION_EXCH}, {"cas", MOD_OPERATION, OPERATION_CAS},
    {"popc", MOD_OPERATION, OPERATION_POPC},
    {"global", MOD_SPACE, SPACE_GLOBAL}, {"const", MOD_SPACE, SPACE_CONST},
    {"shared shared::cta", MOD_SPACE, SPACE_SHARED}, {"local", MOD_SPACE, SPACE_LOCAL},
    {"param param::entry param::func", MOD_SPACE, SPACE_PARAM},
    {"v2 v4", MOD_VECTOR, 0}, {"volatile relaxed acquire", MOD_STRONG, 0},
    {"release acq_rel sc", MOD_STRONG | MOD_RELEASE, 0},
    {"shiftamt", MOD_SHIFTAMT, 0}, {"clamp", MOD_CLAMP, 0}, {"aligned", MOD_ALIGNED, 0},
    {"cta", MOD_BLOCK_SCOPE, 0},
    {"uni sync wrap weak cta gpu gl sys nc ca cg cs lu cv wb wt", MOD_HINT, 0},
};
/* clang-format on */

/* An opcode as written: "ld", "global", "u32". */
typedef struct {
    Token words[MAX_WORDS];
    size_t count;
} Spelling;

static bool is_listed(const Token *word, const char *spellings) {
    for (const char *next = spellings; *next;) {
        size_t length = strcspn(next, " ");
        if (length == word->length && memcmp(next, word->text, length) == 0)
            return true;
        next += length + (next[length] == ' ');
    }
    return false;
}

static bool apply_modifier(const Row *row, const Token *word, Instruction *instruction) {
    for (size_t i = 0; i < G_N_ELEMENTS(modifiers); i++) {
        const Modifier *modifier = &modifiers[i];
        if ((modifier->bits & ~(row->modifiers | MOD_HINT)) || !is_listed(word, modifier->spellings))
            continue;
        instruction->modifiers |= modifier->bits;
        if (modifier->bits & (MOD_ROUND | MOD_ROUND_INTEGER))
            instruction->rounding = modifier->value;
        else if (modifier->bits == MOD_COMPARE)
            instruction->comparison = modifier->value;
        else if (modifier->bits == MOD_OPERATION)
            instruction->operation = modifier->value;
        else if (modifier->bits == MOD_SPACE)
            instruction->space = modifier->value;
        return true;
    }
    return false;
}

static bool fits_row(const Row *row, const Spelling *spelling, Instruction *instruction) {
    const Token *name = &spelling->words[0];
    if (row->spelling[0] != name->text[0] || strcspn(row->spelling, ".") != name->length ||
        memcmp(row->spelling, name->text, name->length) != 0)
        return false;
    const char *required = row->spelling[name->length] ? row->spelling + name->length + 1 : NULL;
    for (size_t i = 1; i < spelling->count; i++) {
        const Token *word = &spelling->words[i];
        PtxType type = type_from_token(word);
        if (type != TYPE_NONE) {
            *(instruction->type == TYPE_NONE ? &instruction->type : &instruction->second_type) = type;
            continue;
        }
        bool is_modifier = apply_modifier(row, word, instruction);
        if (required && token_spells(word, required))
            required = NULL;
        else if (!is_modifier)
            return false;
    }
    unsigned second_types = strchr(row->operands, 'b') ? TY_DATA : TY_NONE | TY_INT32;
    return !required && type_in(instruction->type, row->types) &&
           type_in(instruction->second_type, second_types);
}

static bool find_row(const Spelling *spelling, Instruction *instruction) {
    for (size_t opcode = 0; opcode < G_N_ELEMENTS(rows); opcode++) {
        Instruction candidate = *instruction;
        if (fits_row(&rows[opcode], spelling, &candidate)) {
            *instruction = candidate;
            instruction->opcode = (uint8_t)opcode;
            return true;
        }
    }
    return false;
}

static bool add_operand(Instruction *instruction, uint32_t number) {
    if (number == NO_REGISTER || instruction->operand_count == MAX_OPERANDS)
        return false;
    instruction->operands[instruction->operand_count++] = number;
    return true;
}

static bool add_destination(Instruction *instruction, uint32_t number) {
    instruction->destination_count++;
    return add_operand(instruction, number);
}

static bool parse_destination(Parser *parser, Instruction *instruction) {
    Operand operand;
    return parse_operand(parser, &operand) &&
           add_destination(instruction, register_of_destination(parser, &operand));
}

static bool parse_source(Parser *parser, Instruction *instruction, PtxType type) {
    Operand operand;
    return parse_operand(parser, &operand) &&
           add_operand(instruction, register_of_source(parser, &operand, type));
}

/* vector := operand | "{" operand ("," operand)* "}" */
static bool parse_vector(Parser *parser, Instruction *instruction, bool is_destination) {
    bool braced = lexer_accept(&parser->lexer, '{');
    int count = 0;
    do {
        if (!(is_destination ? parse_destination(parser, instruction)
                             : parse_source(parser, instruction, instruction->type)))
            return false;
        count++;
    } while (braced && lexer_accept(&parser->lexer, ','));
    return count <= MAX_VECTOR && count != 3 && (!braced || lexer_accept(&parser->lexer, '}'));
}

/* address := "[" operand "]"
 * A .param variable lives in registers, so it is handed back in *parameter for emit_parameter_access. */
static bool parse_address(Parser *parser, Instruction *instruction, const Symbol **parameter) {
    Operand base;
    if (!lexer_accept(&parser->lexer, '[') || !parse_operand(parser, &base) ||
        !lexer_accept(&parser->lexer, ']') || base.kind == OPERAND_SPECIAL)
        return false;
    instruction->detail = base.offset;
    base.offset = 0;
    if (base.kind == OPERAND_SYMBOL && base.symbol->kind == SYMBOL_PARAMETER) {
        *parameter = base.symbol;
        return instruction->opcode == OP_LD || instruction->opcode == OP_ST;
    }
    if (base.kind == OPERAND_SYMBOL && base.symbol->kind == SYMBOL_SHARED)
        instruction->space = SPACE_SHARED;
    return add_operand(instruction, register_of_source(parser, &base, TYPE_U64));
}

static bool parse_written_operand(Parser *parser, char letter, Instruction *instruction,
                                  const Symbol **parameter) {
    switch (letter) {
    case 'd':
        return parse_destination(parser, instruction);
    case 'D':
        return parse_destination(parser, instruction) &&
               (lexer_accept(&parser->lexer, '|') ? parse_destination(parser, instruction)
                                                  : add_destination(instruction, SINK_REGISTER));
    case 'v':
    case 'w':
        return parse_vector(parser, instruction, letter == 'v');
    case 'm':
        return parse_address(parser, instruction, parameter);
    case 'a':
        return parse_source(parser, instruction, instruction->type);
    case 'b':
        return parse_source(parser, instruction, instruction->second_type);
    default:
        return parse_source(parser, instruction, TYPE_U64);
    }
}

/* operands := [operand ("," operand)*], as the row's letters say */
static bool parse_operands(Parser *parser, Instruction *instruction, const Symbol **parameter) {
    const char *letters = rows[instruction->opcode].operands;
    for (const char *letter = letters; *letter; letter++) {
        bool ok;
        if (*letter == 'k')
            ok = add_destination(instruction,
                                 instruction->modifiers & MOD_CC ? CARRY_REGISTER : SINK_REGISTER);
        else if (*letter == 'c')
            ok = add_operand(instruction, CARRY_REGISTER);
        else if (letter == letters || lexer_accept(&parser->lexer, ','))
            ok = parse_written_operand(parser, *letter, instruction, parameter);
        else
            ok = *letter == '?';
        if (!ok)
            return false;
    }
    return lexer_at(&parser->lexer, ';');
}

/* Each element becomes a move of bits out of or into one of the parameter's registers. */
static bool emit_parameter_access(Parser *parser, const Instruction *access, const Symbol *parameter) {
    uint64_t element_bytes = type_bits(access->type) / 8;
    if (access->detail % element_bytes != 0 || access->detail > parameter->size ||
        access->detail + access->operand_count * element_bytes > parameter->size ||
        (access->opcode == OP_ST && parameter->is_input))
        return false;
    for (unsigned i = 0; i < access->operand_count; i++) {
        uint64_t offset = access->detail + i * element_bytes;
        uint32_t word = parameter->index + (uint32_t)(offset / 8);
        Instruction move = *access;
        move.detail = offset % 8 * 8;
        move.destination_count = move.operand_count = 0;
        if (access->opcode == OP_LD) {
            move.opcode = OP_EXTRACT;
            add_destination(&move, access->operands[i]);
            add_operand(&move, word);
        } else {
            move.opcode = element_bytes == MIN(parameter->size, 8) ? OP_MOV : OP_INSERT;
            add_destination(&move, word);
            add_operand(&move, access->operands[i]);
            if (move.opcode == OP_INSERT)
                add_operand(&move, word);
        }
        emit(parser, move);
    }
    return true;
}

/* The compiler takes a local variable's address with `add.u64 d, %SP, offset`, and uses %SP in no other
 * sum. Adding the variable's number too lets each access be checked against that variable alone. */
static void tag_local_address(Parser *parser, Instruction *add, Lexer operands) {
    Token words[5];
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        words[i] = lexer_take(&operands);
    GArray *locals = parser->function->locals;
    uint64_t offset = words[4].value;
    if (!(token_spells(&words[2], "%SP") || token_spells(&words[2], "%SPL")) ||
        words[4].kind != TOKEN_INTEGER || offset >= parser->function->frame_bytes)
        return;
    guint index = find_local_variable(parser->function, offset);
    if (index == MAX_LOCAL_VARIABLES)
        return;
    if (index == locals->len) {
        LocalVariable variable = {.offset = (uint32_t)offset};
        g_array_append_val(locals, variable);
    }
    add->operands[2] = register_of_literal(parser, offset + ((index + 1ULL) << LOCAL_VARIABLE_SHIFT));
}

/* Picks the variant that the operands call for, and refuses what the table cannot rule out. */
static bool refine(Instruction *instruction) {
    unsigned sources = instruction->operand_count - instruction->destination_count;
    Operation operation = instruction->operation;
    switch (instruction->opcode) {
    case OP_MOV:
        if (instruction->operand_count > 2)
            instruction->opcode = sources > 1 ? OP_PACK : OP_UNPACK;
        return instruction->operand_count == 2 ||
               (type_bits(instruction->type) >= 16 && (sources == 1 || instruction->destination_count == 1));
    case OP_CVT:
        if (type_in(instruction->type, TY_INT) && type_in(instruction->second_type, TY_INT) &&
            !(instruction->modifiers & MOD_SAT))
            instruction->opcode = OP_RESIZE;
        return true;
    case OP_SETP:
    case OP_SET:
        return instruction->comparison && operation <= OPERATION_XOR &&
               sources == (operation == OPERATION_NONE ? 2 : 3);
    case OP_ATOM:
    case OP_RED:
        return operation != OPERATION_NONE && operation != OPERATION_POPC &&
               sources == (operation == OPERATION_CAS ? 3 : 2) &&
               (type_in(instruction->type, TY_INT) || operation == OPERATION_ADD);
    case OP_ISSPACEP:
        return instruction->space != SPACE_CONST; /* it has no window of its own here */
    case OP_BAR_RED:
    case OP_BARRIER_RED:
        return operation == OPERATION_AND || operation == OPERATION_OR || operation == OPERATION_POPC;
    default:
        return true;
    }
}

static bool decode_by_letters(Parser *parser, Instruction *instruction) {
    Lexer operands = parser->lexer;
    const Symbol *parameter = NULL;
    if (!parse_operands(parser, instruction, &parameter))
        return false;
    if (parameter)
        return emit_parameter_access(parser, instruction, parameter);
    if (instruction->opcode == OP_ADD)
        tag_local_address(parser, instruction, operands);
    if (!refine(instruction))
        return false;
    emit(parser, *instruction);
    return true;
}

/* branch := "bra" NAME */
static bool decode_branch(Parser *parser, const Instruction *instruction) {
    Token label;
    if (!lexer_accept_kind(&parser->lexer, TOKEN_NAME, &label) || !lexer_at(&parser->lexer, ';'))
        return false;
    use_label(parser, label, NULL, parser->function->code->len);
    emit(parser, *instruction);
    return true;
}

/* indexed-branch := "brx.idx" operand "," NAME */
static bool decode_indexed_branch(Parser *parser, Instruction *instruction) {
    Operand table;
    if (!parse_source(parser, instruction, TYPE_U32) || !lexer_accept(&parser->lexer, ',') ||
        !parse_operand(parser, &table) || !table.symbol || table.symbol->kind != SYMBOL_BRANCH_TABLE)
        return false;
    instruction->detail = table.symbol->index;
    emit(parser, *instruction);
    return true;
}

/* arguments := "(" [NAME ("," NAME)*] ")", after the "(" */
static bool parse_arguments(Parser *parser, GArray *registers) {
    if (lexer_accept(&parser->lexer, ')'))
        return true;
    do {
        Operand operand;
        if (!parse_operand(parser, &operand) || !operand.symbol || operand.symbol->kind != SYMBOL_PARAMETER ||
            operand.symbol->is_input)
            return false;
        uint32_t count = parameter_register_count(operand.symbol->size);
        parser->register_count += count;
        if (parser->register_count > MAX_MODULE_REGISTERS)
            return parser_fail(parser, "too many arguments");
        for (uint32_t number = operand.symbol->index; count > 0; count--, number++)
            g_array_append_val(registers, number);
    } while (lexer_accept(&parser->lexer, ','));
    return lexer_accept(&parser->lexer, ')');
}

/* call := "call" [arguments ","] operand ["," arguments] ["," PROTOTYPE] */
static bool decode_call(Parser *parser, Instruction *instruction) {
    Lexer *lexer = &parser->lexer;
    Call call = {g_array_new(FALSE, FALSE, sizeof(uint32_t)), g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    instruction->detail = parser->function->calls->len;
    g_array_append_val(parser->function->calls, call);
    if (lexer_accept(lexer, '(') && !(parse_arguments(parser, call.results) && lexer_accept(lexer, ',')))
        return false;
    if (!parse_source(parser, instruction, TYPE_U64))
        return false;
    if (lexer_accept(lexer, ',') && lexer_accept(lexer, '(') && !parse_arguments(parser, call.arguments))
        return false;
    emit(parser, *instruction);
    return true;
}

static bool decode(Parser *parser, const Spelling *spelling, Instruction instruction) {
    if (!find_row(spelling, &instruction))
        return false;
    switch (instruction.opcode) {
    case OP_BRA:
        return decode_branch(parser, &instruction);
    case OP_BRX:
        return decode_indexed_branch(parser, &instruction);
    case OP_CALL:
        return decode_call(parser, &instruction);
    default:
        return decode_by_letters(parser, &instruction);
    }
}

/* Keeps the statement's text, on one line, to name it by. */
static void emit_unmodelled(Parser *parser, Instruction instruction, const char *text) {
    char quoted[MAX_QUOTED_LENGTH + 1];
    size_t length = 0;
    for (; text < parser->lexer.end && *text != ';' && length < MAX_QUOTED_LENGTH; text++) {
        if (g_ascii_isgraph(*text))
            quoted[length++] = *text;
        else if (length > 0 && quoted[length - 1] != ' ')
            quoted[length++] = ' ';
    }
    quoted[length] = '\0';
    instruction.opcode = OP_UNMODELLED;
    instruction.detail = parser->module->unmodelled->len;
    g_ptr_array_add(parser->module->unmodelled, g_string_chunk_insert_const(parser->module->strings, quoted));
    emit(parser, instruction);
}

/* instruction := ["@" ["!"] NAME] NAME DIRECTIVE* operands ";" */
bool parse_instruction(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    Instruction instruction = {.guard = NO_REGISTER};
    if (lexer_accept(lexer, '@')) {
        Operand guard;
        if (!parse_operand(parser, &guard))
            return false;
        instruction.guard = register_of_destination(parser, &guard);
        instruction.guard_negated = guard.is_negated;
        if (instruction.guard == NO_REGISTER)
            return false;
    }
    Spelling spelling = {.count = 1};
    if (!lexer_accept_kind(lexer, TOKEN_NAME, &spelling.words[0]))
        return false;
    while (spelling.count < MAX_WORDS &&
           lexer_accept_kind(lexer, TOKEN_DIRECTIVE, &spelling.words[spelling.count]))
        spelling.count++;
    if (!decode(parser, &spelling, instruction))
        emit_unmodelled(parser, instruction, spelling.words[0].text);
    return parser_skip_statement(parser);
}
