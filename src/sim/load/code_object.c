#include "sim/load/code_object.h"

#include "runtime/error.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { MAX_IMAGE_BYTES = 1 << 30, ABSOLUTE_64 = 3, RELATIVE_64 = 13, MACHINE_MASK = 0xFF };

#define DAMAGED(what) INVALID("the code object is damaged: %s", what)

typedef struct loader {
    code_object *object;
    size_t limit;
    Elf64_Ehdr header;
} loader;

static bool fits(uint64_t offset, uint64_t bytes, uint64_t limit)
{
    return offset <= limit && bytes <= limit - offset;
}

/* A code object comes without its size, so the parts that are claimed give it. */
static bool claim(loader *self, uint64_t offset, uint64_t bytes)
{
    if (!fits(offset, bytes, self->limit))
        return false;
    if (offset + bytes > self->object->file_bytes)
        self->object->file_bytes = offset + bytes;
    return true;
}

static Elf64_Phdr segment_at(const loader *self, size_t index)
{
    Elf64_Phdr segment;
    memcpy(&segment, self->object->file + self->header.e_phoff + index * sizeof segment,
           sizeof segment);
    return segment;
}

static Elf64_Shdr section_at(const loader *self, size_t index)
{
    Elf64_Shdr section = {0};
    if (index < self->header.e_shnum)
        memcpy(&section, self->object->file + self->header.e_shoff + index * sizeof section,
               sizeof section);
    return section;
}

bool lki_runs_machine(const lki_arch *arch, unsigned machine)
{
    enum { GFX9_4_GENERIC = 0x5F };
    for (const lki_arch *other = lki_archs; other < lki_archs + LKI_ARCH_COUNT; other++)
        if (other->family == arch->family && other->build_machine == machine &&
            other->machine != machine)
            return true;
    return machine == arch->machine ||
           (machine == GFX9_4_GENERIC &&
            (arch->family == LK_FAMILY_CDNA3 || arch->family == LK_FAMILY_CDNA4));
}

static lk_status read_header(loader *self, const lki_arch *arch)
{
    const Elf64_Ehdr *header = &self->header;
    if (!claim(self, 0, sizeof *header))
        return DAMAGED("it is shorter than an ELF header");
    memcpy(&self->header, self->object->file, sizeof *header);
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_machine != EM_AMDGPU || header->e_type != ET_DYN)
        return DAMAGED("it is not a linked ELF file for AMD GPUs");
    unsigned machine = header->e_flags & MACHINE_MASK;
    if (!lki_runs_machine(arch, machine))
        return INVALID("the code object is not for %s: its EF_AMDGPU_MACH is %#x", arch->name,
                       machine);
    if (header->e_phentsize != sizeof(Elf64_Phdr) || header->e_shentsize != sizeof(Elf64_Shdr) ||
        !claim(self, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr)) ||
        !claim(self, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr)))
        return DAMAGED("its tables of segments and sections lie outside it");
    return LK_OK;
}

static lk_status place_segments(loader *self)
{
    code_object *object = self->object;
    object->first_writable = MAX_IMAGE_BYTES;
    for (size_t i = 0; i < self->header.e_phnum; i++) {
        Elf64_Phdr segment = segment_at(self, i);
        if (segment.p_type != PT_LOAD)
            continue;
        if (!claim(self, segment.p_offset, segment.p_filesz) || segment.p_filesz > segment.p_memsz)
            return DAMAGED("a segment lies outside it");
        if (!fits(segment.p_vaddr, segment.p_memsz, MAX_IMAGE_BYTES))
            return DAMAGED("a segment ends past 1 GiB");
        if (segment.p_vaddr + segment.p_memsz > object->image_bytes)
            object->image_bytes = segment.p_vaddr + segment.p_memsz;
        if (segment.p_flags & PF_W && segment.p_vaddr < object->first_writable)
            object->first_writable = segment.p_vaddr;
        if (segment.p_flags & PF_X) {
            object->text_start = segment.p_vaddr;
            object->text_end = segment.p_vaddr + segment.p_filesz;
        }
    }
    if (!object->image_bytes || object->text_end == object->text_start)
        return DAMAGED("it has no code");
    char *image =
        mmap(NULL, object->image_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (image == MAP_FAILED)
        return NO_HOST_MEMORY("a code object");
    object->image = image;
    for (size_t i = 0; i < self->header.e_phnum; i++) {
        Elf64_Phdr segment = segment_at(self, i);
        if (segment.p_type == PT_LOAD)
            memcpy(image + segment.p_vaddr, object->file + segment.p_offset, segment.p_filesz);
    }
    return LK_OK;
}

static lk_status find_symbols(loader *self)
{
    code_object *object = self->object;
    for (size_t i = 0; i < self->header.e_shnum; i++) {
        Elf64_Shdr section = section_at(self, i);
        if (section.sh_type != SHT_NOBITS && !claim(self, section.sh_offset, section.sh_size))
            return DAMAGED("a section lies outside it");
        /* The full table also names the functions that kernels call. */
        if (section.sh_type == SHT_SYMTAB ||
            (section.sh_type == SHT_DYNSYM && !object->symbols.sh_type))
            object->symbols = section;
    }
    object->names = section_at(self, object->symbols.sh_link);
    if (object->names.sh_type != SHT_STRTAB || object->names.sh_size == 0 ||
        object->file[object->names.sh_offset + object->names.sh_size - 1] != '\0')
        return DAMAGED("it has no table of symbols");
    return LK_OK;
}

static bool read_entry(const code_object *object, Elf64_Shdr table, size_t index, void *entry,
                       size_t bytes)
{
    if (index >= table.sh_size / bytes)
        return false;
    memcpy(entry, object->file + table.sh_offset + index * bytes, bytes);
    return true;
}

static lk_status relocate(const loader *self, Elf64_Shdr section)
{
    const code_object *object = self->object;
    Elf64_Shdr symbols = section_at(self, section.sh_link);
    Elf64_Rela entry;
    for (size_t i = 0; read_entry(object, section, i, &entry, sizeof entry); i++) {
        Elf64_Sym symbol = {0};
        unsigned type = ELF64_R_TYPE(entry.r_info);
        if (type != ABSOLUTE_64 && type != RELATIVE_64)
            return FAIL(LK_ERROR_UNSUPPORTED, "the code object has a relocation of type %u", type);
        if (type == ABSOLUTE_64 &&
            (symbols.sh_type != SHT_DYNSYM ||
             !read_entry(object, symbols, ELF64_R_SYM(entry.r_info), &symbol, sizeof symbol) ||
             symbol.st_shndx == SHN_UNDEF))
            return DAMAGED("it uses a symbol that it does not define");
        uint64_t value = (uintptr_t)object->image + symbol.st_value + (uint64_t)entry.r_addend;
        if (!fits(entry.r_offset, sizeof value, object->image_bytes))
            return DAMAGED("a relocation lies outside it");
        memcpy(object->image + entry.r_offset, &value, sizeof value);
    }
    return LK_OK;
}

static lk_status load(loader *self, const lki_arch *arch)
{
    TRY(read_header(self, arch));
    TRY(place_segments(self));
    TRY(find_symbols(self));
    for (size_t i = 0; i < self->header.e_shnum; i++) {
        Elf64_Shdr section = section_at(self, i);
        if (section.sh_type == SHT_RELA && section.sh_flags & SHF_ALLOC)
            TRY(relocate(self, section));
    }
    return LK_OK;
}

lk_status lki_load_code_object(const unsigned char *file, size_t limit, const lki_arch *arch,
                               code_object *object)
{
    *object = (code_object){.file = file};
    lk_status status = load(&(loader){.object = object, .limit = limit}, arch);
    if (status != LK_OK)
        lki_free_code_object(object);
    return status;
}

void lki_free_code_object(code_object *object)
{
    if (object->image)
        munmap(object->image, object->image_bytes);
    object->image = NULL;
}

bool lki_symbol_at(const code_object *object, size_t index, Elf64_Sym *symbol, const char **name)
{
    if (!read_entry(object, object->symbols, index, symbol, sizeof *symbol))
        return false;
    bool sound = symbol->st_name < object->names.sh_size &&
                 fits(symbol->st_value, symbol->st_size, object->image_bytes);
    *name = sound ? (const char *)object->file + object->names.sh_offset + symbol->st_name : "";
    if (!sound)
        symbol->st_info = STT_NOTYPE;
    return true;
}

bool lki_find_symbol(const code_object *object, const char *name, const char *suffix,
                     Elf64_Sym *symbol)
{
    size_t length = strlen(name);
    const char *own;
    for (size_t i = 0; lki_symbol_at(object, i, symbol, &own); i++)
        if (*own && strncmp(own, name, length) == 0 && strcmp(own + length, suffix) == 0)
            return true;
    return false;
}
