#include "sim/load/program.h"

#include "runtime/error.h"
#include "runtime/grow.h"
#include "sim/load/decoder.h"
#include "sim/load/llvm.h"
#include "sim/wave.h"

#include <stdio.h>

enum { TEXT_BYTES = 256, PRELOAD_PROLOGUE_BYTES = 256 };

static void refuse_to_run(sim_wave *wave, const instruction *self)
{
    lki_sim_stop(wave, "unknown instruction", "at %#x, `%s`: %s", self->address, self->text,
                 self->problem);
}

static void run_off_the_end(sim_wave *wave, const instruction *self)
{
    lki_sim_stop(wave, "wild jump", "the wave has run past the end of its code, at %#x",
                 self->address);
}

static void check_allocation(decoder *self, operand used)
{
    const sim_program *program = self->program;
    bool is_agpr = used.number >= FIRST_AGPR;
    int allowed = is_agpr ? program->agprs : program->vgprs;
    if (used.kind == VECTOR && used.number % FIRST_AGPR + used.count > allowed)
        lki_refuse(self, "the kernel's descriptor gives it only %d %s", allowed,
                   is_agpr ? "AGPRs" : "VGPRs");
}

static bool find_unit(decoder *self)
{
    return lki_decode_vector(self) || lki_decode_scalar(self) || lki_decode_control(self) ||
           lki_decode_memory(self) || lki_decode_matrix(self) || lki_decode_cross_lane(self);
}

static void interpret(decoder *self, char *text)
{
    statement partner;
    char *second = strstr(text, " :: ");
    if (second)
        *second = '\0';
    self->partner = second ? &partner : NULL;
    self->taken = 0;
    if (!lki_parse_statement(text, &self->text) ||
        (second && !lki_parse_statement(second + 4, &partner)) || !find_unit(self))
        lki_refuse(self, "the simulator has no model of %s", self->text.mnemonic);
    for (int i = 0; i < self->text.modifier_count; i++)
        if (!self->text.modifiers[i].is_understood)
            lki_refuse(self, "the modifier %s is unknown", self->text.modifiers[i].name);
    if (self->taken < self->text.argument_count)
        lki_refuse(self, "operand %d is unknown", self->taken + 1);
    for (int i = 0; i < MAX_TARGETS + MAX_SOURCES; i++)
        check_allocation(self,
                         i < MAX_TARGETS ? self->made->to[i] : self->made->from[i - MAX_TARGETS]);
    self->partner = NULL;
}

/* LLVM notes in a comment that an operand is illegal. Its assembler will say why. */
static void drop_comments(char *text)
{
    for (char *start, *end; (start = strstr(text, "/*")) && (end = strstr(start, "*/"));)
        memmove(start, end + 2, strlen(end + 2) + 1);
}

static bool add_instruction(decoder *self, size_t address, size_t bytes)
{
    sim_program *program = self->program;
    if (!MAKE_ROOM(program->instructions, program->count, program->capacity))
        return false;
    self->made = &program->instructions[program->count++];
    *self->made = (instruction){.run = run_off_the_end,
                                .text = "",
                                .address = (uint32_t)address,
                                .bytes = (uint32_t)bytes,
                                .wait_states = 1,
                                .flow = bytes ? GOES_ON : ENDS};
    return true;
}

/* Returns the instruction's bytes, or zero if there is no memory for it. */
static size_t decode_at(decoder *self, void *disassembler, size_t address, size_t end)
{
    char text[TEXT_BYTES], words[TEXT_BYTES];
    const char *code = self->program->object->image + address;
    size_t bytes =
        lki_disassemble(disassembler, self->program->arch, code, end - address, text, sizeof text);
    if (!add_instruction(self, address, bytes ? bytes : 4))
        return 0;
    *self->problem = '\0';
    if (bytes) {
        drop_comments(text);
        interpret(self, memcpy(words, text, strlen(text) + 1));
    } else {
        uint32_t word;
        memcpy(&word, code, sizeof word);
        snprintf(text, sizeof text, ".long %#x", word);
        lki_refuse(self, "LLVM cannot disassemble it");
    }
    /* The problem follows the text in one allocation. */
    instruction *made = self->made;
    const char *trimmed = text + strspn(text, "\t ");
    char *both;
    if (asprintf(&both, "%s%c%s", trimmed, '\0', self->problem) < 0)
        return 0;
    made->text = both;
    if (*self->problem)
        *made = (instruction){.run = refuse_to_run,
                              .problem = made->text + strlen(trimmed) + 1,
                              .address = made->address,
                              .bytes = made->bytes,
                              .flow = ENDS,
                              .text = made->text};
    return self->out_of_memory ? 0 : made->bytes;
}

/* Assembly that was written by hand often gives its function no size. */
static size_t end_of(const code_object *object, Elf64_Sym function)
{
    size_t end = function.st_size ? function.st_value + function.st_size : object->text_end;
    return end < object->text_end ? end : object->text_end;
}

static lk_status decode_function(decoder *self, void *disassembler, size_t address, size_t end)
{
    for (size_t bytes; address + 4 <= end; address += bytes)
        if (!(bytes = decode_at(self, disassembler, address, end)))
            return NO_HOST_MEMORY("a kernel's instructions");
    return add_instruction(self, address, 0) ? LK_OK : NO_HOST_MEMORY("a kernel's instructions");
}

typedef struct function_list {
    Elf64_Sym *symbols;
    size_t count, capacity;
} function_list;

static int by_address(const void *a, const void *b)
{
    uint64_t x = ((const Elf64_Sym *)a)->st_value, y = ((const Elf64_Sym *)b)->st_value;
    return (x > y) - (x < y);
}

/* Lists the kernel itself, and every function that is no kernel. */
static lk_status list_functions(const code_object *object, uint64_t entry, function_list *list)
{
    lki_map kernels = {0};
    Elf64_Sym symbol;
    const char *name;
    bool whole = true;
    for (size_t i = 0; whole && lki_symbol_at(object, i, &symbol, &name); i++) {
        size_t length = strlen(name);
        void **slot = NULL;
        if (length > 3 && strcmp(name + length - 3, ".kd") == 0)
            whole = (slot = lki_map_slot(&kernels, lki_hash_bytes(name, length - 3) | 1)) != NULL;
        if (slot)
            *slot = list;
    }
    for (size_t i = 0; whole && lki_symbol_at(object, i, &symbol, &name); i++)
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_value >= object->text_start &&
            (symbol.st_value == entry || !lki_map_get(&kernels, lki_hash_text(name) | 1)) &&
            (whole = MAKE_ROOM(list->symbols, list->count, list->capacity)))
            list->symbols[list->count++] = symbol;
    lki_map_clear(&kernels, false);
    if (list->count)
        qsort(list->symbols, list->count, sizeof *list->symbols, by_address);
    return whole ? LK_OK : NO_HOST_MEMORY("a kernel's functions");
}

static lk_status decode_functions(sim_program *program, uint64_t entry)
{
    void *disassembler = lki_open_disassembler(program->arch);
    if (!disassembler)
        return FAIL(LK_ERROR_UNSUPPORTED, "this LLVM does not know %s", program->arch->name);
    decoder self = {.program = program, .arch = program->arch};
    function_list list = {0};
    lk_status status = list_functions(program->object, entry, &list);
    for (size_t i = 0, done = 0; status == LK_OK && i < list.count; i++) {
        size_t start = list.symbols[i].st_value, end = end_of(program->object, list.symbols[i]);
        if (start >= done && start < end) {
            status = decode_function(&self, disassembler, start, end);
            done = end;
        }
    }
    free(list.symbols);
    lki_map_clear(&self.rows, false);
    lki_close_disassembler(disassembler);
    return status;
}

static lk_status read_descriptor(sim_program *program, const char *kernel, uint64_t *entry)
{
    const code_object *object = program->object;
    const kernel_descriptor *descriptor = &program->descriptor;
    Elf64_Sym symbol;
    if (!lki_find_symbol(object, kernel, ".kd", &symbol) || symbol.st_size < sizeof *descriptor)
        return INVALID("the code object has no kernel of that name");
    memcpy(&program->descriptor, object->image + symbol.st_value, sizeof *descriptor);
    *entry = symbol.st_value + (uint64_t)descriptor->entry_offset;
    if (!lki_is_cdna(program->arch) && !(descriptor->properties & WAVE32_PROPERTY))
        return FAIL(LK_ERROR_UNSUPPORTED, "on RDNA the simulator runs only waves of 32 lanes");

    if (program->arch->family == LK_FAMILY_CDNA1) { /* It has two files of one size. */
        program->vgprs = program->agprs = ((int)(descriptor->rsrc1 & 63) + 1) * 4;
        return LK_OK;
    }
    /* Later CDNA splits one file of registers, at an offset that the descriptor gives. */
    int registers = ((int)(descriptor->rsrc1 & 63) + 1) * 8;
    int split = lki_is_cdna(program->arch) ? ((int)(descriptor->rsrc3 & 63) + 1) * 4 : 256;
    program->vgprs = registers < split ? registers : split;
    program->agprs = registers - program->vgprs < 256 ? registers - program->vgprs : 256;
    return LK_OK;
}

static lk_status decode_program(sim_program *program, const char *kernel)
{
    uint64_t entry;
    TRY(read_descriptor(program, kernel, &entry));
    TRY(decode_functions(program, entry));
    /* Firmware that preloads arguments skips the code that would load them. */
    entry += program->descriptor.preload & 0x7F ? PRELOAD_PROLOGUE_BYTES : 0;
    program->entry = lki_instruction_at(program, entry);
    if (!program->entry || program->entry->address != entry)
        return INVALID("the code object is damaged: the kernel does not start at an instruction");
    lki_link_branches(program);
    return LK_OK;
}

lk_status lki_decode_program(const code_object *object, const lki_arch *arch, const char *kernel,
                             sim_program *program)
{
    *program = (sim_program){.arch = arch, .object = object};
    lk_status status = decode_program(program, kernel);
    if (status != LK_OK)
        lki_free_program(program);
    return status;
}

void lki_free_program(sim_program *program)
{
    for (size_t i = 0; i < program->count; i++)
        if (*program->instructions[i].text)
            free((void *)program->instructions[i].text);
    free(program->instructions);
    free(program->steps);
    lki_map_clear(&program->constants, true);
    *program = (sim_program){0};
}

const instruction *lki_instruction_at(const sim_program *program, uint64_t address)
{
    size_t low = 0, high = program->count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(program->instructions[middle].address <= address ? &low : &high) = middle;
    }
    const instruction *found = high ? &program->instructions[low] : NULL;
    return found && address - found->address < found->bytes ? found : NULL;
}
