/* A code object, through the loader and the decoder. */
#include "fuzz.h"

#include "sim/load/llvm.h"
#include "sim/load/program.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0 || lki_load_llvm() != LK_OK)
        return 0;
    for (const lki_arch *arch = lki_archs; arch < lki_archs + LKI_ARCH_COUNT; arch++) {
        code_object object;
        sim_program program;
        if (!lki_is_amd(arch) || lki_load_code_object(data, size, arch, &object) != LK_OK)
            continue;
        HOLDS(object.file_bytes <= size);
        if (lki_decode_program(&object, arch, "kernel", &program) == LK_OK) {
            HOLDS(lki_instruction_at(&program, program.entry->address) == program.entry);
            lki_free_program(&program);
        }
        lki_free_code_object(&object);
    }
    return 0;
}
