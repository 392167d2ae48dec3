/* An AMDGPU code object, placed in memory as the HSA loader places it. */
#ifndef SIM_LOAD_CODE_OBJECT_H
#define SIM_LOAD_CODE_OBJECT_H

#include "runtime/arch.h"

#include <lanekit/status.h>

#include <elf.h>

typedef struct code_object {
    const unsigned char *file;
    size_t file_bytes; /* up to the end of the last part that its headers name */
    char *image;
    size_t image_bytes, first_writable;
    size_t text_start, text_end;
    Elf64_Shdr symbols, names;
} code_object;

/* "Kernel Descriptor" in LLVM's guide to AMDGPU. */
typedef struct kernel_descriptor {
    uint32_t shared_bytes, private_bytes, argument_bytes, reserved;
    int64_t entry_offset;
    uint32_t more_reserved[5];
    uint32_t rsrc3, rsrc1, rsrc2;
    uint16_t properties, preload;
    uint32_t last_reserved;
} kernel_descriptor;

/* Whether the EF_AMDGPU_MACH is the chip's own, or that of its family's generic processor. */
bool lki_runs_machine(const lki_arch *arch, unsigned machine);
/* Reads at most `limit` bytes of the file, which must outlive the object. */
lk_status lki_load_code_object(const unsigned char *file, size_t limit, const lki_arch *arch,
                               code_object *object);
void lki_free_code_object(code_object *object);

/* False past the last symbol. One that lies outside the image has the type STT_NOTYPE. */
bool lki_symbol_at(const code_object *object, size_t index, Elf64_Sym *symbol, const char **name);
/* Finds the symbol whose name is the two parts joined. */
bool lki_find_symbol(const code_object *object, const char *name, const char *suffix,
                     Elf64_Sym *symbol);

#endif
