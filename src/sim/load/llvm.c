#include "sim/load/llvm.h"

#include "runtime/error.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY "libLLVM.so.22.1"
#define TRIPLE "amdgcn-amd-amdhsa"

/* These are from LLVM's C interface, which is stable, so building needs none of its headers. */
#define EACH_CALL(X)                                                                           \
    X(void, InitializeAMDGPUTargetInfo, void)                                                  \
    X(void, InitializeAMDGPUTarget, void)                                                      \
    X(void, InitializeAMDGPUTargetMC, void)                                                    \
    X(void, InitializeAMDGPUDisassembler, void)                                                \
    X(void, InitializeAMDGPUAsmParser, void)                                                   \
    X(void, InitializeAMDGPUAsmPrinter, void)                                                  \
    X(void *, CreateDisasmCPUFeatures, const char *, const char *, const char *, void *, int,  \
      void *, void *)                                                                          \
    X(size_t, DisasmInstruction, void *, const char *, uint64_t, uint64_t, char *, size_t)     \
    X(void, DisasmDispose, void *)                                                             \
    X(void *, ContextCreate, void)                                                             \
    X(void, ContextSetDiagnosticHandler, void *, void (*)(void *, void *), void *)             \
    X(void, ContextDispose, void *)                                                            \
    X(int, GetDiagInfoSeverity, void *)                                                        \
    X(char *, GetDiagInfoDescription, void *)                                                  \
    X(void, DisposeMessage, char *)                                                            \
    X(void *, ModuleCreateWithNameInContext, const char *, void *)                             \
    X(void, SetTarget, void *, const char *)                                                   \
    X(void, SetModuleInlineAsm2, void *, const char *, size_t)                                 \
    X(int, GetTargetFromTriple, const char *, void **, char **)                                \
    X(void *, CreateTargetMachine, void *, const char *, const char *, const char *, int, int, \
      int)                                                                                     \
    X(int, TargetMachineEmitToMemoryBuffer, void *, void *, int, char **, void **)             \
    X(void, DisposeMemoryBuffer, void *)                                                       \
    X(void, DisposeTargetMachine, void *)

#define MEMBER(result, name, ...) result (*name)(__VA_ARGS__);
static struct {
    EACH_CALL(MEMBER)
} llvm;

#define ENTRY(result, name, ...) {"LLVM" #name, &llvm.name},
static const struct {
    const char *name;
    void *pointer;
} calls[] = {EACH_CALL(ENTRY)};

static lk_status load(void)
{
    const char *given = getenv("LANEKIT_LLVM"), *name = given && *given ? given : LIBRARY;
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return FAIL(LK_ERROR_NO_DEVICE,
                    "sim: devices need LLVM 22's library: install libllvm22, or name the file in "
                    "LANEKIT_LLVM (%s)",
                    dlerror());
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        void *address = dlsym(library, calls[i].name);
        if (!address) {
            dlclose(library);
            return FAIL(
                LK_ERROR_NO_DEVICE,
                "sim: devices need LLVM 22's library with its AMDGPU target, but %s lacks %s", name,
                calls[i].name);
        }
        memcpy(calls[i].pointer, (void *)&address, sizeof address);
    }
    llvm.InitializeAMDGPUTargetInfo();
    llvm.InitializeAMDGPUTarget();
    llvm.InitializeAMDGPUTargetMC();
    llvm.InitializeAMDGPUDisassembler();
    llvm.InitializeAMDGPUAsmParser();
    llvm.InitializeAMDGPUAsmPrinter();
    return LK_OK;
}

lk_status lki_load_llvm(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool loaded;
    pthread_mutex_lock(&lock);
    lk_status status = loaded ? LK_OK : load();
    loaded = status == LK_OK;
    pthread_mutex_unlock(&lock);
    return status;
}

static bool has_half_registers(const lki_arch *arch)
{
    return LKI_IS_RDNA(arch->family) && arch->family >= LK_FAMILY_RDNA3;
}

/* Without this, LLVM 22 does not know the halves of RDNA 4's registers, which later ones use. */
static const char *features_of(const lki_arch *arch)
{
    return has_half_registers(arch) ? "+real-true16" : "";
}

void *lki_open_disassembler(const lki_arch *arch)
{
    return llvm.CreateDisasmCPUFeatures(TRIPLE, arch->name, features_of(arch), NULL, 0, NULL, NULL);
}

void lki_close_disassembler(void *disassembler)
{
    llvm.DisasmDispose(disassembler);
}

/* CDNA has no literal after 64 bits of instruction, and no SDWA selector 7. LLVM 22 crashes on
 * both. */
static bool crashes_on_cdna(uint32_t first, uint32_t second)
{
    enum { VOP3 = 0x34, MUBUF = 0x38, MTBUF = 0x3A, VOPC = 0x3E, SDWA = 0xF9, LITERAL = 0xFF };
    if (first >> 26 == MUBUF || first >> 26 == MTBUF)
        return second >> 24 == LITERAL;
    enum { FIRST_AFTER_COMPARES = 0x100, READFIRSTLANE = 0x142, READLANE = 0x289 };
    uint32_t opcode = first >> 16 & 0x3FF;
    bool writes_scalar =
        opcode < FIRST_AFTER_COMPARES || opcode == READFIRSTLANE || opcode == READLANE;
    if (first >> 26 == VOP3)
        return (writes_scalar && (first & 0xFF) == LITERAL) || (second & 0x1FF) == LITERAL ||
               (second >> 9 & 0x1FF) == LITERAL || (second >> 18 & 0x1FF) == LITERAL;
    return first >> 31 == 0 && (first & 0x1FF) == SDWA &&
           ((first >> 25 != VOPC && (second >> 8 & 7) == 7) || (second >> 16 & 7) == 7 ||
            (second >> 24 & 7) == 7);
}

/* So does an MFMA of mixed formats, alone or after its scales, whose factor is no vector register.
 */
static bool crashes_on_mixed_formats(const uint32_t *words)
{
    enum { SCALES = 0xD3AC, MFMA_16X16 = 0xD3AD, MFMA_32X32 = 0xD3AE, BOTH_VECTORS = 0x20100 };
    const uint32_t *mfma = words[0] >> 16 == SCALES ? words + 2 : words;
    return (mfma[0] >> 16 == MFMA_16X16 || mfma[0] >> 16 == MFMA_32X32) &&
           (mfma[1] & BOTH_VECTORS) != BOTH_VECTORS;
}

size_t lki_disassemble(void *disassembler, const lki_arch *arch, const char *code, size_t bytes,
                       char *text, size_t capacity)
{
    /* LLVM 22 also crashes on a literal that is cut off, so it always gets padding. */
    uint32_t words[8] = {0};
    memcpy(words, code, bytes < sizeof words ? bytes : sizeof words);
    if (lki_is_cdna(arch) &&
        (crashes_on_cdna(words[0], words[1]) || crashes_on_mixed_formats(words)))
        return 0;
    size_t used =
        llvm.DisasmInstruction(disassembler, (const char *)words, sizeof words, 0, text, capacity);
    return used <= bytes ? used : 0;
}

typedef struct listener {
    rejection_function *rejected;
    void *context;
} listener;

/* An error reads "<inline asm>:LINE:COLUMN: REASON", and goes on to quote the line. */
static void on_diagnostic(void *diagnostic, void *context)
{
    enum { SEVERITY_OF_AN_ERROR = 0 };
    const listener *to = context;
    char *text = llvm.GetDiagInfoDescription(diagnostic), *place = strstr(text, ">:");
    text[strcspn(text, "\n")] = '\0';
    if (llvm.GetDiagInfoSeverity(diagnostic) == SEVERITY_OF_AN_ERROR && place) {
        size_t line = strtoul(place + 2, &place, 10);
        to->rejected(to->context, line - 1, place + strspn(place, ":0123456789 "));
    }
    llvm.DisposeMessage(text);
}

/* The C interface reaches the assembler only as a module's inline assembly. */
lk_status lki_assemble(const lki_arch *arch, const char *lines, rejection_function *rejected,
                       void *context)
{
    enum { OBJECT_FILE = 1 };
    void *target, *output = NULL;
    char *message = NULL;
    if (llvm.GetTargetFromTriple(TRIPLE, &target, NULL))
        return FAIL(LK_ERROR_UNSUPPORTED, "this LLVM cannot assemble for AMD GPUs");
    listener to = {rejected, context};
    void *session = llvm.ContextCreate();
    llvm.ContextSetDiagnosticHandler(session, on_diagnostic, &to);
    void *module = llvm.ModuleCreateWithNameInContext("kernel", session);
    llvm.SetTarget(module, TRIPLE);
    llvm.SetModuleInlineAsm2(module, lines, strlen(lines));
    void *machine =
        llvm.CreateTargetMachine(target, TRIPLE, arch->name, features_of(arch), 0, 0, 0);
    lk_status status = LK_OK;
    if (llvm.TargetMachineEmitToMemoryBuffer(machine, module, OBJECT_FILE, &message, &output))
        status = FAIL(LK_ERROR_UNSUPPORTED, "LLVM cannot assemble for %s: %s", arch->name, message);
    llvm.DisposeMessage(message);
    llvm.DisposeMemoryBuffer(output);
    llvm.DisposeTargetMachine(machine);
    llvm.ContextDispose(session);
    return status;
}
