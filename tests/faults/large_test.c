/* A tensor of over 4 GiB, in which a 32-bit offset would wrap. */
#include "../device/harness.h"

enum { ROWS = 32771, COLUMNS = 32800, MARKS = 64 };
#define BYTES (sizeof(float) * ROWS * COLUMNS)

static int64_t marked_row(int mark)
{
    return ROWS - 1 - (int64_t)mark * (mark < 8 ? 3 : 512);
}

static int64_t marked_column(int mark)
{
    return COLUMNS - 1 - (int64_t)mark * (mark % 2 ? 1 : 500);
}

/* The transpose writes all of it, and the sums read all of that. */
TEST(transposed_then_summed)
{
    static float sums[COLUMNS], expected[COLUMNS];
    lk_stream *stream = lk_default_stream(device);
    void *in, *out, *on_device_sums = on_device(NULL, sizeof sums);
    OK(lk_malloc(device, BYTES, LK_ALIGN_DEFAULT, &in)); /* zeros, on the emulator */
    OK(lk_malloc(device, BYTES, LK_ALIGN_DEFAULT, &out));
    for (int mark = 0; mark < MARKS; mark++) {
        float value = (float)(1 + mark);
        OK(lk_upload(stream, (float *)in + marked_row(mark) * COLUMNS + marked_column(mark), &value,
                     4));
        expected[marked_column(mark)] += value;
    }
    OK(lk_transpose(stream, LK_F32, out, in, 1, ROWS, COLUMNS));
    for (int mark = 0; mark < MARKS; mark++) {
        float value;
        fetch(&value, (float *)out + marked_column(mark) * ROWS + marked_row(mark), 4);
        assert_true(value == (float)(1 + mark));
    }
    OK(lk_reduce_rows(stream, LK_REDUCE_SUM, LK_F32, on_device_sums, out, COLUMNS, ROWS));
    fetch(sums, on_device_sums, sizeof sums);
    assert_memory_equal(sums, expected, sizeof sums);
}

int main(int argc, char **argv)
{
    LK_STATIC_ASSERT(BYTES > UINT32_MAX, "the tensor is over 4 GiB");
    if (lk_device_open(argc > 1 ? argv[1] : "emu:gfx942", &device) != LK_OK)
        return 1;
    const struct CMUnitTest tests[] = {T(transposed_then_summed)};
    int status = lk_device_describe(device)->memory_bytes < 2 * BYTES
                     ? 77
                     : cmocka_run_group_tests(tests, NULL, NULL);
    lk_device_close(device);
    return status;
}
