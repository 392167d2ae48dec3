#include "../device/harness.h"

#include <stdlib.h>

/* The first emulated device that the shipped kernels were built for. */
static int open_emulator(__attribute__((unused)) void **state)
{
    for (int i = 0; lk_device_at(i); i++) {
        if (!lk_device_at(i)->emulated || lk_device_open(lk_device_at(i)->name, &device) != LK_OK)
            continue;
        if (lk_copy(lk_default_stream(device), LK_F32, on_device(NULL, 4), on_device(NULL, 4), 1) ==
            LK_OK)
            return 0;
        lk_device_close(device);
    }
    return 1;
}

static int close_emulator(__attribute__((unused)) void **state)
{
    lk_device_close(device);
    return 0;
}

TEST(a_device_by_name_is_never_replaced)
{
    lk_device *opened;
    FAILS(lk_device_open("hip:63", &opened), LK_ERROR_NO_DEVICE, "hip:63");
    FAILS(lk_device_open("cuda:63", &opened), LK_ERROR_NO_DEVICE, "cuda:63");
    FAILS(lk_device_open("emu:gfx803", &opened), LK_ERROR_NO_DEVICE, "gfx90a gfx942");
    FAILS(lk_device_open("", &opened), LK_ERROR_NO_DEVICE, "emu:ARCH");
    setenv("LANEKIT_DEVICE", "emu:gfx1201", 1);
    OK(lk_device_open(NULL, &opened));
    assert_true(lk_device_describe(opened)->wave_size == 32 &&
                strcmp(lk_device_describe(opened)->arch, "gfx1201") == 0);
    lk_device_close(opened);
    setenv("LANEKIT_DEVICE", "hip:63", 1);
    FAILS(lk_device_open(NULL, &opened), LK_ERROR_NO_DEVICE, "LANEKIT_DEVICE");
    unsetenv("LANEKIT_DEVICE");
    setenv("LANEKIT_SEED", "-1", 1);
    FAILS(lk_device_open("emu:sm_90", &opened), LK_ERROR_INVALID_ARGUMENT, "LANEKIT_SEED is '-1'");
    unsetenv("LANEKIT_SEED");
    assert_true(lk_device_at(lk_device_count() - 1) && !lk_device_at(lk_device_count()) &&
                !lk_device_at(-1));
}

TEST(allocations_are_aligned_or_refused)
{
    void *memory;
    for (int bits = 0; bits <= 24; bits++) {
        OK(lk_malloc(device, 100, lk_alignment_custom(UINT64_C(1) << bits), &memory));
        assert_int_equal((uintptr_t)memory % (UINT64_C(1) << bits), 0);
        OK(lk_free(device, memory));
    }
    FAILS(lk_free(device, memory), LK_ERROR_INVALID_ARGUMENT, "freed already");
    FAILS(lk_malloc(device, 100, lk_alignment_custom(48), &memory), LK_ERROR_INVALID_ARGUMENT,
          "alignment 48");
    FAILS(lk_malloc(device, 0, lk_alignment_custom(0), &memory), LK_ERROR_INVALID_ARGUMENT,
          "alignment 0");
    FAILS(lk_malloc(device, SIZE_MAX - 5, LK_ALIGN_4096, &memory), LK_ERROR_OUT_OF_MEMORY,
          "cannot allocate");
    FAILS(lk_malloc(device, (size_t)1 << 60, LK_ALIGN_DEFAULT, &memory), LK_ERROR_OUT_OF_MEMORY,
          "cannot allocate");
    FAILS(lk_malloc(NULL, 1, LK_ALIGN_DEFAULT, &memory), LK_ERROR_INVALID_ARGUMENT,
          "device is NULL");
}

TEST(copies_stay_inside_allocations)
{
    lk_stream *stream = lk_default_stream(device);
    char text[9] = "abcdefgh", *a = on_device(text, 8), *b = on_device(NULL, 8);
    OK(lk_memset(stream, a + 2, '-', 3));
    OK(lk_memcpy(stream, b, a, 8));
    fetch(text, b, 8);
    assert_string_equal(text, "ab---fgh");
    FAILS(lk_upload(stream, a + 1, text, 8), LK_ERROR_INVALID_ARGUMENT, "8 bytes at offset 1");
    FAILS(lk_download(stream, text, text, 1), LK_ERROR_INVALID_ARGUMENT,
          "not in a live allocation");
    FAILS(lk_memcpy(stream, a, a + 3, 4), LK_ERROR_INVALID_ARGUMENT, "overlap");
}

TEST(events_measure_a_stream)
{
    lk_stream *stream;
    lk_event *start, *stop;
    double seconds;
    OK(lk_stream_create(device, &stream));
    OK(lk_event_create(device, &start));
    OK(lk_event_create(device, &stop));
    OK(lk_event_record(start, stream));
    FAILS(lk_event_seconds(start, stop, &seconds), LK_ERROR_INVALID_ARGUMENT,
          "stop event was never recorded");
    OK(lk_stream_wait(lk_default_stream(device), start));
    OK(lk_event_record(stop, stream));
    OK(lk_event_seconds(start, stop, &seconds));
    assert_true(seconds >= 0);
    lk_event_destroy(start);
    lk_event_destroy(stop);
    lk_stream_destroy(stream);
}

TEST(operations_name_what_is_wrong)
{
    lk_stream *stream = lk_default_stream(device);
    char *a = on_device(NULL, 64), *b = on_device(NULL, 64);
    FAILS(lk_copy(stream, LK_F32, a + 1, b, 1), LK_ERROR_INVALID_ARGUMENT, "not aligned");
    FAILS(lk_copy(stream, LK_F32, a, NULL, 1), LK_ERROR_INVALID_ARGUMENT, "in is NULL");
    FAILS(lk_transpose(stream, LK_F32, a, a + 8, 1, 2, 2), LK_ERROR_INVALID_ARGUMENT, "overlaps");
    FAILS(lk_transpose(stream, LK_F32, a, b, 1, INT64_MAX, 2), LK_ERROR_INVALID_ARGUMENT, "2^48");
    FAILS(lk_softmax(stream, LK_I32, a, b, 1, 1), LK_ERROR_UNSUPPORTED, "not i32");
    FAILS(lk_softmax(stream, LK_F32, a, b, -1, 1), LK_ERROR_INVALID_ARGUMENT, "-1 is negative");
    FAILS(lk_permute(stream, LK_F32, a, b, 2, (int64_t[]){1, 1}, (int[]){1, 1}),
          LK_ERROR_INVALID_ARGUMENT, "repeated");
    FAILS(lk_reduce_rows(stream, LK_REDUCE_MAX, LK_F32, a, b, 1, 0), LK_ERROR_INVALID_ARGUMENT,
          "empty");
    lk_gemm_problem problem = {
        .type = LK_F16, .m = 2, .n = 2, .k = 4, .a = a, .b = a, .c = b, .lda = 3};
    FAILS(lk_gemm(stream, &problem), LK_ERROR_INVALID_ARGUMENT, "LK_GEMM_PROBLEM");
    problem.struct_size = sizeof problem;
    FAILS(lk_gemm(stream, &problem), LK_ERROR_INVALID_ARGUMENT, "4 elements, but are 3 apart");
    problem.m = INT32_MAX;
    FAILS(lk_gemm(stream, &problem), LK_ERROR_INVALID_ARGUMENT, "2147483647");
}

#define ON_EMULATOR(test) cmocka_unit_test_setup_teardown(test, open_emulator, close_emulator)
UNIT_TESTS(T(a_device_by_name_is_never_replaced), ON_EMULATOR(allocations_are_aligned_or_refused),
           ON_EMULATOR(copies_stay_inside_allocations), ON_EMULATOR(events_measure_a_stream),
           ON_EMULATOR(operations_name_what_is_wrong))
