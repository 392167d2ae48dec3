#include "harness.h"

#include "runtime/arch.h"

#include <lanekit/target/variant.h>

#include <elf.h>

LK_DECLARE_KERNEL(add_offset);

static unsigned char code[1 << 16];

/* Copies the kernel's own code object, which ends with its section headers. */
static size_t copy_code(void)
{
    const lki_arch *arch = lki_arch_named(lk_device_describe(device)->arch);
    lk_module *module;
    if (emulating || !lki_is_amd(arch)) {
        FAILS(lk_module_load(device, code, sizeof code, &module), LK_ERROR_UNSUPPORTED,
              "hip: or sim:");
        return 0;
    }
    const lki_build *build = add_offset.builds;
    while (strcmp(build->target, arch->build) != 0 && strcmp(build->target, arch->name) != 0)
        build++;
    Elf64_Ehdr header;
    memcpy(&header, build->code, sizeof header);
    size_t bytes = header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr);
    assert_true(bytes <= sizeof code);
    memcpy(code, build->code, bytes);
    return bytes;
}

TEST(a_loaded_kernel_runs_and_can_be_loaded_again)
{
    for (int round = 0; round < 3; round++) {
        size_t bytes = copy_code();
        if (!bytes)
            return;
        lk_module *module;
        const lk_kernel *kernel, *again;
        OK(lk_module_load(device, code, bytes, &module));
        memset(code, 0, sizeof code);
        OK(lk_module_kernel(module, "add_offset", 0, &kernel));
        OK(lk_module_kernel(module, "add_offset", 128, &again));
        assert_ptr_equal(kernel, again);
        int out[256] = {0};
        run(kernel, 2, out, sizeof out, (test_args){.n = round});
        assert_int_equal(out[255], 2127 + round);
        lk_module_free(module);
    }
}

TEST(bad_requests_are_named)
{
    size_t bytes = copy_code();
    if (!bytes)
        return;
    lk_module *module;
    const lk_kernel *kernel;
    FAILS(lk_module_load(device, code, bytes / 2, &module), LK_ERROR_INVALID_ARGUMENT,
          "code object");
    OK(lk_module_load(device, code, bytes, &module));
    FAILS(lk_module_kernel(module, "add", 0, &kernel), LK_ERROR_INVALID_ARGUMENT, "kernel add");
    FAILS(lk_module_kernel(module, "add_offset", 129, &kernel), LK_ERROR_INVALID_ARGUMENT,
          "1 to 128");
    OK(lk_module_kernel(module, "add_offset", 0, &kernel));
    FAILS(lk_launch(lk_default_stream(device), kernel, lk_grid_1d(1), code, 8),
          LK_ERROR_INVALID_ARGUMENT, "takes 40 bytes");
    lk_module_free(module);
    lk_module_free(NULL);
}

DEVICE_TESTS(T(a_loaded_kernel_runs_and_can_be_loaded_again), T(bad_requests_are_named))
