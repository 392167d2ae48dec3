#include "../device/harness.h"

#include <stddef.h>
#include <stdlib.h>

#define ARGUMENTS                      \
    typedef enum { SLOW, QUICK } pace; \
    typedef struct {                   \
        int *out;                      \
        const lk_bf16 *in[2];          \
        bool is_on;                    \
        struct {                       \
            int64_t rows;              \
            float weights[2][3];       \
        } shape;                       \
        pace speed;                    \
        lk_f16 half;                   \
        union {                        \
            int whole;                 \
            double real;               \
        } either;                      \
        const void *anything;          \
    } arguments;
#define QUOTED(...) #__VA_ARGS__
#define TEXT_OF(...) QUOTED(__VA_ARGS__)
ARGUMENTS

static const char kernels[] = "#include <lanekit/device.h>\n" TEXT_OF(
    ARGUMENTS) "\n"
               "LK_KERNEL(number, arguments, args, THREADS, LK_LAUNCH_SHARED(48))\n"
               "{ args.out[lk_thread_id()] = lk_thread_id() * STEP; }\n"
               "LK_KERNEL(idle, float, unused, 64) {}\n";

static lk_module *compile_kernels(void)
{
    lk_module *module;
    lk_source source = LK_SOURCE;
    source.text = kernels;
    source.defines = (const char *const[]){"THREADS=96", "STEP=(1 + 2)", NULL};
    OK(lk_module_compile(device, &source, &module, NULL));
    return module;
}

TEST(source_with_macros_becomes_kernels)
{
    lk_module *module = compile_kernels();
    const lk_kernel *kernel;
    int threads, out[96];
    size_t shared_bytes;
    OK(lk_module_kernel(module, "number", 0, &kernel));
    OK(lk_kernel_sizes(kernel, device, &threads, &shared_bytes));
    assert_true(threads == 96 && shared_bytes == 48);
    arguments args = {.out = on_device(NULL, sizeof out)};
    OK(lk_launch(lk_default_stream(device), kernel, lk_grid_1d(1), &args, sizeof args));
    fetch(out, args.out, sizeof out);
    for (int i = 0; i < 96; i++)
        assert_int_equal(out[i], 3 * i);
    assert_string_equal(lk_compiled_kernel_at(module, 1)->name, "idle");
    assert_null(lk_compiled_kernel_at(module, 2));
    FAILS(lk_module_kernel(module, "number", 64, &kernel), LK_ERROR_INVALID_ARGUMENT, "of 96");
    FAILS(lk_module_kernel(module, "other", 0, &kernel), LK_ERROR_INVALID_ARGUMENT, "no kernel");
    lk_module_free(module);
}

#define MEMBER(name) #name, offsetof(arguments, name)

TEST(the_layout_is_this_compiler_s)
{
    const lk_argument wanted[] = {{MEMBER(out), 1, 8, LK_I32, true, false},
                                  {MEMBER(in), 2, 16, LK_BF16, true, true},
                                  {MEMBER(is_on), 1, 1, LK_U8, false, false},
                                  {MEMBER(shape.rows), 1, 8, LK_I64, false, false},
                                  {MEMBER(shape.weights), 6, 24, LK_F32, false, false},
                                  {MEMBER(speed), 1, 4, LK_I32, false, false},
                                  {MEMBER(half), 1, 2, LK_F16, false, false},
                                  {MEMBER(either), 1, 8, LK_TYPE_OTHER, false, false},
                                  {MEMBER(anything), 1, 8, LK_TYPE_OTHER, true, true}};
    lk_module *module = compile_kernels();
    assert_int_equal(lk_compiled_kernel_at(module, 0)->argument_bytes, sizeof(arguments));
    for (int i = 0; i < COUNT(wanted); i++) {
        const lk_argument *got = lk_argument_at(module, 0, i), *own = &wanted[i];
        assert_string_equal(got->name, own->name);
        assert_true(got->offset == own->offset && got->count == own->count &&
                    got->bytes == own->bytes);
        assert_true(got->type == own->type && got->is_pointer == own->is_pointer &&
                    got->is_read_only == own->is_read_only);
    }
    assert_null(lk_argument_at(module, 0, COUNT(wanted)));
    assert_string_equal(lk_argument_at(module, 1, 0)->name, "value");
    assert_null(lk_argument_at(module, -1, 0));
    lk_module_free(module);
}

TEST(errors_come_back_as_text)
{
    lk_module *module;
    char *messages;
    lk_source source = LK_SOURCE;
    FAILS(lk_module_compile(device, &source, &module, &messages), LK_ERROR_INVALID_ARGUMENT,
          "path");
    assert_null(messages);
    source.text = kernels;
    FAILS(lk_module_compile(device, &source, &module, &messages), LK_ERROR_INVALID_ARGUMENT,
          "THREADS");
    assert_contains(messages, "STEP");
    free(messages);
    source.defines = (const char *const[]){"-o x", NULL};
    FAILS(lk_module_compile(device, &source, &module, NULL), LK_ERROR_INVALID_ARGUMENT,
          "NAME=VALUE");
    source = (lk_source){sizeof source, .text = "int nothing;"};
    FAILS(lk_module_compile(device, &source, &module, NULL), LK_ERROR_INVALID_ARGUMENT,
          "no LK_KERNEL");
    source = (lk_source){sizeof source, .path = "/no/such.c"};
    FAILS(lk_module_compile(device, &source, &module, NULL), LK_ERROR_INVALID_ARGUMENT,
          "/no/such.c");
}

DEVICE_TESTS(T(source_with_macros_becomes_kernels), T(the_layout_is_this_compiler_s),
             T(errors_come_back_as_text))
