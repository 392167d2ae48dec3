#include "harness.h"

LK_DECLARE_KERNEL(strided);
LK_DECLARE_KERNEL(two_wide_reads);
LK_DECLARE_KERNEL(arrival_order);
LK_DECLARE_KERNEL(two_threads);
LK_DECLARE_KERNEL(misbehave);
LK_DECLARE_KERNEL(late_barrier);

static void need_emulator(void)
{
    if (!emulating && !simulating)
        skip();
}

static void need_profiler(void)
{
    if (simulating)
        FAILS(lk_emulator_profile(device, true), LK_ERROR_UNSUPPORTED, "use emu:");
    if (!emulating)
        skip();
}

static lk_profile_line profile_of(const lk_kernel *kernel, int n, int line)
{
    OK(lk_emulator_profile(device, true));
    OK(try_launch(kernel, 1,
                  (test_args){.out = on_device(NULL, 512), .in = on_device(NULL, 16384), .n = n}));
    OK(lk_emulator_profile(device, false));
    const lk_profile_line *counts = lk_profile_at(device, line);
    assert_non_null(counts);
    assert_contains(counts->location, "emulator_kernels.c:");
    return *counts;
}

TEST(the_profile_counts_by_the_targets_rules)
{
    need_profiler();
    uint64_t waves = 128 / (uint64_t)wave_size,
             line = arch_is_like("gfx908") || arch_is_like("gfx90a") ? 64 : 128;
    assert_int_equal(profile_of(&strided, 1, 0).shared_instructions, 32 * waves);
    assert_int_equal(profile_of(&strided, 1, 1).barriers, waves);
    assert_int_equal(profile_of(&strided, 0, 2).bank_conflicts, 0);
    assert_int_equal(profile_of(&strided, 33, 2).bank_conflicts, 0);
    /* gfx950 serves 64 lanes from 64 banks, and the others 32 from 32. */
    assert_int_equal(profile_of(&strided, 2, 2).bank_conflicts, arch_is_like("gfx950") ? 2 : 4);
    assert_int_equal(profile_of(&strided, 64, 2).bank_conflicts,
                     arch_is_like("gfx950") ? 2 * 63 : 4 * 31);
    assert_int_equal(profile_of(&strided, 1, 3).touched_bytes, 512);
    assert_int_equal(profile_of(&strided, 0, 3).useful_bytes, 4 * waves);
    assert_int_equal(profile_of(&strided, 64, 3).useful_bytes, 512);
    assert_int_equal(profile_of(&strided, 64, 3).touched_bytes, 128 * line);
}

TEST(wide_reads_conflict_within_their_service_group)
{
    need_profiler();
    uint64_t partners = 0;
    for (int lane = 1; lane < wave_size; lane++)
        partners |= profile_of(&two_wide_reads, lane, 1).bank_conflicts << lane;
    assert_int_equal(partners, arch_is_like("gfx950")                             ? 0x0FF0F00E
                               : arch_is_like("gfx1201") || arch_is_like("sm_90") ? 0xFE
                                                                                  : 0x00F0000E);
}

TEST(a_seed_shuffles_repeatably)
{
    need_emulator();
    int orders[3][1 + 5 * 8] = {0}, waves = 256 / wave_size;
    lk_device *own = device;
    OK(lk_device_open(lk_device_describe(own)->name, &device));
    for (int i = 0; i < 3; i++) {
        OK(lk_emulator_seed(device, i < 2 ? 11 : 12));
        run(&arrival_order, 5, orders[i], sizeof orders[i], (test_args){0});
    }
    lk_device_close(device);
    device = own;
    assert_int_equal(orders[0][0], 5 * waves);
    assert_memory_equal(orders[0], orders[1], sizeof orders[0]);
    bool waves_moved = false, blocks_moved = false;
    for (int i = 1; i < COUNT(orders[0]); i++) {
        waves_moved |= orders[0][i] % waves != orders[2][i] % waves;
        blocks_moved |= orders[0][i] / waves != orders[2][i] / waves;
    }
    assert_true(waves_moved && blocks_moved);
}

TEST(races_are_found_in_either_order_and_only_on_shared_bytes)
{
    need_emulator();
    void *out = on_device(NULL, 256);
    for (int trial = 0; trial < 300; trial++) {
        int how[5] = {(int)pick(0, 2), (int)pick(0, 1), (int)pick(0, 2), (int)pick(0, 1),
                      pick(0, 3) == 0};
        int first = (int)pick(0, 255), second = first ^ (1 << pick(0, 7));
        /* In machine code, lanes of one wave race only within one instruction. */
        bool are_in_step = simulating && first / wave_size == second / wave_size;
        bool conflict = are_in_step ? how[1] && how[3] : how[1] || how[3];
        bool races = (how[0] == how[2] && (conflict || (how[4] && how[3]))) || (how[4] && how[1]);
        lk_status status = try_launch(
            &two_threads, 1, (test_args){out, on_device(how, sizeof how), NULL, first, second});
        assert_int_equal(status, checking && races ? LK_ERROR_KERNEL : LK_OK);
    }
}

TEST(faults_and_hangs_become_errors)
{
    need_emulator();
    FAILS(try_launch(&misbehave, 9, (test_args){.out = NULL}), LK_ERROR_KERNEL,
          checking ? "wild pointer" : "memory fault");
    FAILS(try_launch(&misbehave, 3, (test_args){.out = on_device(NULL, 4), .mode = 2}),
          LK_ERROR_KERNEL, "deadlock");
    if (checking || simulating)
        FAILS(try_launch(&misbehave, 1, (test_args){.out = on_device(NULL, 4), .mode = 1}),
              LK_ERROR_KERNEL, "deadlock");
    if (checking)
        FAILS(try_launch(&misbehave, 1, (test_args){.out = on_device(NULL, 16), .mode = 3}),
              LK_ERROR_KERNEL, simulating ? "outside an LDS array" : "another address space");
    OK(try_launch(&misbehave, 1, (test_args){.out = on_device(NULL, 256)}));
}

TEST(threads_may_return_before_a_barrier)
{
    for (int early = 0; early <= 100; early += 11) {
        int out[300] = {0};
        run(&late_barrier, 3, out, sizeof out, (test_args){.n = early});
        for (int i = 0; i < 300; i++)
            assert_int_equal(out[i], i % 100 < early ? 0 : 99 - i % 100 + i / 100);
    }
}

DEVICE_TESTS(T(the_profile_counts_by_the_targets_rules),
             T(wide_reads_conflict_within_their_service_group), T(a_seed_shuffles_repeatably),
             T(races_are_found_in_either_order_and_only_on_shared_bytes),
             T(faults_and_hangs_become_errors), T(threads_may_return_before_a_barrier))
