/* A device test takes a device's name, or "gpu" for the first GPU. On emu: and sim: it runs three
 * times: as is, checked, and checked in a shuffled order. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include "arguments.h"

#include <lanekit/lanekit.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define OK(call) assert_string_equal((call) == LK_OK ? "ok" : lk_last_error(), "ok")
#define FAILS(call, status, text)               \
    do {                                        \
        assert_int_equal(call, status);         \
        assert_contains(lk_last_error(), text); \
    } while (0)

extern lk_device *device;
extern int wave_size;
extern bool checking;
/* The device is emu: or sim:. On a GPU it is neither. */
extern bool emulating, simulating;

void assert_contains(const char *text, const char *part);
/* Whether the device is of the same family as this chip. */
bool arch_is_like(const char *name);
/* gfx1100's matrix cores are not exact even on small integers. */
void assert_whole(float got, int expected);
/* Seeded, from `least` to `most`. */
int64_t pick(int64_t least, int64_t most);

/* A copy on the device, until the end of the run; zeros for NULL. */
void *on_device(const void *host, size_t bytes);
void fetch(void *host, const void *from, size_t bytes);
lk_status try_launch(const lk_kernel *kernel, int64_t blocks, test_args args);
/* Launches with args.out a copy of `out`, and copies that back. */
void run(const lk_kernel *kernel, int64_t blocks, void *out, size_t out_bytes, test_args args);

int run_on_device(int argc, char **argv, const struct CMUnitTest *tests, size_t count);
#define DEVICE_TESTS(...)                                      \
    int main(int argc, char **argv)                            \
    {                                                          \
        const struct CMUnitTest tests[] = {__VA_ARGS__};       \
        return run_on_device(argc, argv, tests, COUNT(tests)); \
    }
#define UNIT_TESTS(...)                                   \
    int main(void)                                        \
    {                                                     \
        const struct CMUnitTest tests[] = {__VA_ARGS__};  \
        return cmocka_run_group_tests(tests, NULL, NULL); \
    }
#define T(name) cmocka_unit_test(name)

#endif
