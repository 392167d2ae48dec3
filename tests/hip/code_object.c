#include "code_object.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>

typedef struct note {
    const unsigned char *data;
    size_t bytes;
} note;

/* The metadata is MessagePack, where a value follows its key. */
static const unsigned char *value_of(note metadata, const char *key)
{
    const unsigned char *found = memmem(metadata.data, metadata.bytes, key, strlen(key));
    return found ? found + strlen(key) : (const unsigned char *)"";
}

static unsigned number_of(note metadata, const char *key)
{
    const unsigned char *value = value_of(metadata, key);
    unsigned number = *value < 0x80 ? *value : 0;
    for (int i = 0; *value >= 0xCC && *value <= 0xCE && i < 1 << (*value - 0xCC); i++)
        number = number << 8 | value[1 + i];
    return number;
}

static void text_of(note metadata, const char *key, char *text, size_t capacity)
{
    const unsigned char *value = value_of(metadata, key);
    bool is_long = *value == 0xD9;
    snprintf(text, capacity, "%.*s", is_long ? value[1] : *value & 31, value + 1 + is_long);
}

static void find_variable(const Elf64_Ehdr *header, code_object *read)
{
    const char *image = (const char *)header;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
    for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
        const Elf64_Sym *symbols = (const Elf64_Sym *)(image + table->sh_offset);
        for (size_t i = 0; table->sh_type == SHT_DYNSYM && i < table->sh_size / sizeof *symbols;
             i++)
            if (symbols[i].st_info == ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT) &&
                symbols[i].st_size > 64 && sections[symbols[i].st_shndx].sh_flags & SHF_WRITE) {
                snprintf(read->variable, sizeof read->variable, "%s",
                         image + sections[table->sh_link].sh_offset + symbols[i].st_name);
                read->variable_bytes = (unsigned)symbols[i].st_size;
            }
    }
}

bool read_code_object(const void *image, code_object *read)
{
    const Elf64_Ehdr *header = image;
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_machine != EM_AMDGPU)
        return false;
    *read = (code_object){0};
    find_variable(header, read);
    const Elf64_Phdr *parts = (const Elf64_Phdr *)((const char *)image + header->e_phoff);
    for (const Elf64_Phdr *part = parts; part < parts + header->e_phnum; part++) {
        if (part->p_type != PT_NOTE)
            continue;
        note metadata = {(const unsigned char *)image + part->p_offset, part->p_filesz};
        char target[64];
        text_of(metadata, "amdhsa.target", target, sizeof target);
        snprintf(read->arch, sizeof read->arch, "%s", strrchr(target, '-') + 1);
        text_of(metadata, ".symbol", read->symbol, sizeof read->symbol);
        read->version = header->e_ident[EI_ABIVERSION] + 2U;
        read->argument_bytes = number_of(metadata, "\xA5.size"); /* of the first argument */
        read->block_threads = number_of(metadata, ".max_flat_workgroup_size");
        read->shared_bytes = number_of(metadata, ".group_segment_fixed_size");
        return true;
    }
    return false;
}
