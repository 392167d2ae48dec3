/* Finds a kernel's illegal encodings, by assembling its disassembly. */
#include "sim/kernels.h"
#include "sim/load/decoder.h"
#include "sim/load/llvm.h"

#include <stdio.h>
#include <stdlib.h>

/* RDNA 4 lets both halves of a dual-issue pair read one register, as LLVM has learnt since 22. */
static bool shares_one_register(const instruction *pair, const char *reason)
{
    const char *index = lki_after(reason, "src");
    char copy[256], *second = strstr(pair->text, " :: ");
    if (!index || !second || !strstr(reason, "different VGPR banks") || *index < '0' ||
        *index > '1')
        return false;
    statement x, y;
    snprintf(copy, sizeof copy, "%s", pair->text);
    copy[second - pair->text] = '\0';
    int place = 1 + *index - '0';
    return lki_parse_statement(copy, &x) &&
           lki_parse_statement(copy + (second - pair->text) + 4, &y) && place < x.argument_count &&
           place < y.argument_count &&
           operands_overlap(x.arguments[place].operand, y.arguments[place].operand);
}

static void note_rejection(void *context, size_t line, const char *reason)
{
    sim_kernel *kernel = context;
    const sim_program *program = &kernel->program;
    if (line < program->count && !kernel->notes[line].rejection &&
        !(program->arch->family == LK_FAMILY_RDNA4 &&
          shares_one_register(&program->instructions[line], reason)))
        kernel->notes[line].rejection = strdup(reason);
}

void lki_free_notes(sim_kernel *kernel)
{
    for (size_t i = 0; kernel->notes && i < kernel->program.count; i++)
        free(kernel->notes[i].rejection);
    free(kernel->notes);
    kernel->notes = NULL;
}

/* The disassembler prints some encodings that the hardware does not allow, and that the assembler
 * knows to refuse. */
lk_status lki_make_notes(sim_kernel *kernel)
{
    const sim_program *program = &kernel->program;
    size_t bytes = 1;
    for (size_t i = 0; i < program->count; i++)
        bytes += strlen(program->instructions[i].text) + 1;
    char *lines = malloc(bytes), *end = lines;
    kernel->notes = calloc(program->count + 1, sizeof *kernel->notes);
    for (size_t i = 0; lines && i < program->count; i++)
        end = stpcpy(stpcpy(end, program->instructions[i].text), "\n");
    lk_status status = lines && kernel->notes
                           ? lki_assemble(program->arch, lines, note_rejection, kernel)
                           : NO_HOST_MEMORY("the checker");
    free(lines);
    if (status != LK_OK)
        lki_free_notes(kernel);
    return status;
}
