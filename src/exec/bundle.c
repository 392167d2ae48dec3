/* The formats are those of "Clang Offload Bundler" in clang's manual. */
#include "exec/bundle.h"

#include "sim/load/code_object.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char bundle_magic[] = "__CLANG_OFFLOAD_BUNDLE__", compressed_magic[] = "CCOB";

#define DAMAGED(what) \
    explain(hipErrorInvalidImage, "the bundle of code objects is damaged: %s", what)

typedef struct cursor {
    const unsigned char *start;
    size_t at, limit;
    bool has_overrun;
} cursor;

static const unsigned char *take_bytes(cursor *in, uint64_t bytes)
{
    in->has_overrun |= bytes > in->limit - in->at;
    if (in->has_overrun)
        return NULL;
    in->at += bytes;
    return in->start + in->at - bytes;
}

static uint64_t take_number(cursor *in, size_t bytes)
{
    uint64_t number = 0;
    const unsigned char *from = take_bytes(in, bytes);
    if (from)
        memcpy(&number, from, bytes);
    return number;
}

static bool take_magic(cursor *in, const char *magic)
{
    return in->limit >= strlen(magic) &&
           strncmp((const char *)in->start, magic, strlen(magic)) == 0 &&
           take_bytes(in, strlen(magic));
}

/* LLVM's library, which the simulator has loaded, needs both of these. */
static bool unpack(bool is_zstd, void *to, size_t bytes, const void *from, size_t limit)
{
    void *library = dlopen(is_zstd ? "libzstd.so.1" : "libz.so.1", RTLD_LAZY);
    if (!library)
        return false;
    if (is_zstd) {
        size_t (*frame_bytes)(const void *, size_t) =
            dlsym(library, "ZSTD_findFrameCompressedSize");
        size_t (*decompress)(void *, size_t, const void *, size_t) =
            dlsym(library, "ZSTD_decompress");
        size_t packed = frame_bytes(from, limit);
        return packed <= limit && decompress(to, bytes, from, packed) == bytes;
    }
    int (*uncompress)(void *, unsigned long *, const void *, unsigned long) =
        dlsym(library, "uncompress");
    unsigned long written = bytes;
    return uncompress(to, &written, from, limit) == 0 && written == bytes;
}

static hip_error decompress(cursor *in, found_code *found)
{
    enum { ZLIB, ZSTD, NEWEST_VERSION = 3, HASH_BYTES = 8 };
    uint64_t version = take_number(in, 2), method = take_number(in, 2);
    if (version < 1 || version > NEWEST_VERSION || method > ZSTD)
        return explain(hipErrorInvalidImage,
                       "compressed bundles of version %" PRIu64 " and method %" PRIu64
                       " are unknown",
                       version, method);
    size_t width = version == 3 ? 8 : 4;
    uint64_t total = version > 1 ? take_number(in, width) : in->limit,
             bytes = take_number(in, width);
    if (!take_bytes(in, HASH_BYTES) || total > in->limit || total < in->at || !bytes)
        return DAMAGED("its header is cut short");
    DEMAND(found->unpacked = malloc(bytes), hipErrorOutOfMemory);
    if (!unpack(method == ZSTD, found->unpacked, bytes, in->start + in->at, total - in->at))
        return DAMAGED("it does not decompress");
    *in = (cursor){.start = found->unpacked, .limit = bytes};
    return hipSuccess;
}

/* Zero if the device cannot run it. The chip's own code beats generic code, and the device has no
 * xnack, as by default. */
static int fitness_of(const unsigned char *code, size_t limit)
{
    enum { MACHINE_MASK = 0xFF, XNACK_MASK = 0x300, XNACK_ON = 0x300, FIRST_ABI_WITH_MODES = 2 };
    Elf64_Ehdr header;
    if (limit < sizeof header || memcmp(code, ELFMAG, SELFMAG) != 0)
        return 0;
    memcpy(&header, code, sizeof header);
    unsigned machine = header.e_flags & MACHINE_MASK;
    if (header.e_machine != EM_AMDGPU || !lki_runs_machine(the.arch, machine))
        return 0;
    bool needs_xnack = header.e_ident[EI_ABIVERSION] >= FIRST_ABI_WITH_MODES &&
                       (header.e_flags & XNACK_MASK) == XNACK_ON;
    return 1 + 2 * (machine == the.arch->machine) + !needs_xnack;
}

static hip_error choose_entry(cursor *in, found_code *found)
{
    char targets[512] = "";
    int best = 0;
    for (uint64_t count = take_number(in, 8); count > 0 && !in->has_overrun; count--) {
        uint64_t offset = take_number(in, 8), bytes = take_number(in, 8),
                 length = take_number(in, 8);
        const char *name = (const char *)take_bytes(in, length);
        if (!name || offset > in->limit || bytes > in->limit - offset)
            return DAMAGED("an entry lies outside it");
        const char *target = memmem(name, length, "gfx", 3);
        if (target)
            snprintf(targets + strlen(targets), sizeof targets - strlen(targets), " %.*s",
                     (int)(name + length - target), target);
        int fitness = fitness_of(in->start + offset, bytes);
        if (fitness > best) {
            best = fitness;
            found->start = in->start + offset;
            found->limit = bytes;
        }
    }
    if (best)
        return hipSuccess;
    return explain(hipErrorNoBinaryForGpu,
                   "there is no code for %s, only for:%s. Choose one with --device, or build with "
                   "--offload-arch=%s",
                   the.arch->name, *targets ? targets : " no AMD GPU", the.arch->name);
}

static const char *target_of(const unsigned char *code)
{
    unsigned machine = code[offsetof(Elf64_Ehdr, e_flags)];
    for (const lki_arch *arch = lki_archs; arch < lki_archs + LKI_ARCH_COUNT; arch++)
        if (lki_is_amd(arch) && (arch->machine == machine || arch->build_machine == machine))
            return arch->machine == machine ? arch->name : arch->build;
    return "a target that lanekit lacks";
}

hip_error find_code(const void *image, size_t limit, found_code *found)
{
    cursor in = {.start = image, .limit = limit};
    *found = (found_code){image, limit, NULL};
    if (take_magic(&in, compressed_magic))
        PASS(decompress(&in, found));
    if (take_magic(&in, bundle_magic))
        return choose_entry(&in, found);
    if (found->unpacked || limit < sizeof(Elf64_Ehdr) || !take_magic(&in, ELFMAG))
        return explain(hipErrorInvalidImage,
                       "the image is neither a code object nor a bundle of them");
    if (!fitness_of(image, limit))
        return explain(hipErrorNoBinaryForGpu, "there is no code for %s, only for %s",
                       the.arch->name, target_of(image));
    return hipSuccess;
}
