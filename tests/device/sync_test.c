#include "harness.h"
#include "sync.h"

LK_DECLARE_KERNEL(swap_halves);
LK_DECLARE_KERNEL(leapfrog);
LK_DECLARE_KERNEL(two_shared_barriers);
LK_DECLARE_KERNEL(pipeline);
LK_DECLARE_KERNEL(hand_over);
LK_DECLARE_KERNEL(pass_on);

static lk_status launch(const lk_kernel *kernel, int blocks, test_args args)
{
    args.out = on_device(NULL, sizeof(int[TILES * TILE]));
    return try_launch(kernel, blocks, args);
}

static void *zeros(void)
{
    return on_device(NULL, sizeof(int[TILES * TILE]));
}

static bool is_cdna(void)
{
    return wave_size == 64;
}

TEST(every_barrier_orders_lds)
{
    for (int kind = FULL_BARRIER; kind <= COUNTED_BARRIER; kind++) {
        int out[SYNC_THREADS] = {0};
        run(&swap_halves, 1, out, sizeof out, (test_args){.mode = kind});
        for (int i = 0; i < SYNC_THREADS; i++)
            assert_int_equal(out[i], (i + SYNC_HALF) % SYNC_THREADS);
    }
    if (checking)
        FAILS(launch(&swap_halves, 1, (test_args){.mode = NO_BARRIER}), LK_ERROR_KERNEL, "race");
}

TEST(only_the_full_barrier_orders_global_memory)
{
    OK(launch(&swap_halves, 1, (test_args){.extra = zeros(), .mode = FULL_BARRIER}));
    /* A block's waves share one L1 on CDNA, so there the machine code is right after all. */
    if (!checking || (simulating && is_cdna()))
        return;
    for (int kind = SHARED_BARRIER; kind <= COUNTED_BARRIER; kind++)
        FAILS(launch(&swap_halves, 1, (test_args){.extra = zeros(), .mode = kind}), LK_ERROR_KERNEL,
              simulating ? "memory used before its wait" : "global race");
}

TEST(counted_barriers_stagger_waves)
{
    int out[SYNC_THREADS] = {0};
    run(&leapfrog, 1, out, sizeof out, (test_args){.n = 7, .mode = STAGGERED});
    for (int i = 0; i < SYNC_THREADS; i++)
        assert_int_equal(out[i], i < SYNC_HALF ? 13 : 14);
    if (checking)
        FAILS(launch(&leapfrog, 1, (test_args){.n = 7, .mode = NOT_STAGGERED}), LK_ERROR_KERNEL,
              "LDS race");
}

TEST(only_whole_waves_at_counted_barriers_may_part)
{
    if (!emulating)
        skip();
    for (int mode = LANES_PART; mode <= MEETS_SHARED_BARRIER; mode++)
        FAILS(launch(&leapfrog, 1, (test_args){.mode = mode}), LK_ERROR_KERNEL,
              "divergent barrier");
    OK(launch(&two_shared_barriers, 1, (test_args){.n = 0}));
    FAILS(launch(&two_shared_barriers, 1, (test_args){.n = SYNC_HALF}), LK_ERROR_KERNEL,
          "divergent barrier");
}

/* With 31 columns the last tile is copied through registers, and so adds nothing to the count. */
TEST(a_counted_wait_covers_all_but_the_latest_copies)
{
    static int in[TILES * TILE], out[TILES * TILE];
    for (int i = 0; i < COUNT(in); i++)
        in[i] = i + 1;
    for (int columns = TILE_COLUMNS - 1; columns <= TILE_COLUMNS; columns++)
        for (int pending = 0; pending <= 2; pending++) {
            memset(out, -1, sizeof out);
            run(&pipeline, 1, out, sizeof out,
                (test_args){.in = on_device(in, sizeof in), .n = columns, .mode = pending});
            for (int i = 0; i < COUNT(out); i++) {
                int source = i / TILE * TILE + TILE - 1 - i % TILE;
                bool is_cut = i / TILE == TILES - 1 && source % TILE_COLUMNS >= columns;
                assert_int_equal(out[i], is_cut ? 0 : in[source]);
            }
        }
}

TEST(one_copy_too_many_in_flight_is_reported)
{
    /* On RDNA the machine code copies through registers. On CDNA 1, LLVM makes every barrier wait
     * for all loads. */
    if (!checking || (simulating && (!is_cdna() || arch_is_like("gfx908"))))
        skip();
    int most = is_cdna() && !arch_is_like("gfx950") ? 8 : 2;
    test_args args = {.in = zeros(), .n = TILE_COLUMNS, .mode = most};
    OK(launch(&pipeline, 1, args));
    args.mode++;
    FAILS(launch(&pipeline, 1, args), LK_ERROR_KERNEL,
          simulating ? "LDS used before its wait" : "before its copy was waited for");
}

TEST(the_writer_releases_and_the_reader_acquires)
{
    for (int writer = 0; writer < FENCE_KINDS; writer++)
        for (int reader = 0; reader < FENCE_KINDS; reader++) {
            test_args args = {.extra = zeros(), .n = writer, .mode = reader};
            bool releases = writer == BOTH_WAYS || writer == RELEASE;
            bool acquires = reader == BOTH_WAYS || reader == ACQUIRE;
            /* With one L2, a release is only a wait, which the other fences may also have. */
            bool is_told_apart =
                emulating || !acquires || arch_is_like("gfx942") || arch_is_like("gfx950");
            if (releases && acquires) {
                int out[2] = {0};
                run(&hand_over, 2, out, sizeof out, args);
                assert_int_equal(out[1], 42);
            } else if (checking && is_told_apart) {
                FAILS(launch(&hand_over, 2, args), LK_ERROR_KERNEL, "global race");
            }
        }
}

TEST(only_the_full_barrier_passes_on_what_a_thread_acquired)
{
    int out[2] = {0};
    run(&pass_on, 2, out, sizeof out, (test_args){.extra = zeros(), .mode = FULL_BARRIER});
    assert_int_equal(out[1], 42);
    if (checking && emulating)
        FAILS(launch(&pass_on, 2, (test_args){.extra = zeros(), .mode = SHARED_BARRIER}),
              LK_ERROR_KERNEL, "global race");
}

TEST(sleeping_does_not_hide_a_deadlock)
{
    if ((!emulating && !simulating) || checking)
        skip();
    FAILS(launch(&hand_over, 1, (test_args){.extra = zeros()}), LK_ERROR_KERNEL, "deadlock");
}

DEVICE_TESTS(T(every_barrier_orders_lds), T(only_the_full_barrier_orders_global_memory),
             T(counted_barriers_stagger_waves), T(only_whole_waves_at_counted_barriers_may_part),
             T(a_counted_wait_covers_all_but_the_latest_copies),
             T(one_copy_too_many_in_flight_is_reported),
             T(the_writer_releases_and_the_reader_acquires),
             T(only_the_full_barrier_passes_on_what_a_thread_acquired),
             T(sleeping_does_not_hide_a_deadlock))
