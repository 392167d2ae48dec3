#include "../device/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define START "lanekit-tuning 1\ndevice emu:gfx942\n"
#define START_2 "lanekit-tuning 2\ndevice emu:gfx942\n"
#define MIDDLE "gemm_f16_any"
#define SMALL "gemm_f16_tiny_any"
#define LARGE "gemm_f16_large"
#define ENTRY "gemm f16 nt 1 8192 4096 512 " SMALL "\n"

static char path[] = "/tmp/lanekit-tuning-XXXXXX";

static int set_up(__attribute__((unused)) void **state)
{
    memset(path + sizeof path - 7, 'X', 6);
    unsetenv("LANEKIT_TUNING");
    return close(mkstemp(path)) || lk_device_open("emu:gfx942", &device) != LK_OK;
}

static int tear_down(__attribute__((unused)) void **state)
{
    lk_device_close(device);
    return unlink(path);
}

static void save(const char *text, size_t length)
{
    FILE *file = fopen(path, "w");
    assert_true(file && fwrite(text, 1, length, file) == length && fclose(file) == 0);
}

static lk_status load(const char *text)
{
    save(text, strlen(text));
    return lk_tuning_load(device, path);
}

static lk_gemm_problem usual(void)
{
    lk_gemm_problem problem = LK_GEMM_PROBLEM;
    problem.type = LK_F16;
    problem.transpose_b = true;
    problem.m = 8192;
    problem.n = 4096;
    problem.k = 512;
    return problem;
}

static const char *choice_for(lk_gemm_problem problem)
{
    OK(lk_gemm_choose(device, &problem));
    return problem.instance;
}

TEST(in_format_1_only_the_entrys_own_problem_follows_it)
{
    assert_string_equal(choice_for(usual()), LARGE);
    OK(load(START ENTRY "end 1\n"));
    assert_string_equal(choice_for(usual()), SMALL);
    lk_gemm_problem others[7];
    for (int i = 0; i < COUNT(others); i++)
        others[i] = usual();
    others[0].m++;
    others[1].n += 8;
    others[2].k += 8;
    others[3].transpose_b = false;
    others[4].transpose_a = true;
    others[5].batch = 2;
    others[5].c_stride = others[5].m * others[5].n;
    others[6].instance = LARGE;
    for (int i = 0; i < COUNT(others); i++)
        assert_string_not_equal(choice_for(others[i]), SMALL);
    OK(lk_tuning_load(device, NULL));
    assert_string_equal(choice_for(usual()), LARGE);
}

TEST(the_nearest_shape_gives_its_instance_and_its_split)
{
    /* The geometric mean of 128 and 512 is 256. */
    static const struct {
        int64_t m, split_k;
        const char *instance;
    } cases[] = {{128, 4, SMALL},  {127, 4, SMALL},  {129, 4, SMALL},  {32, 4, SMALL},
                 {255, 4, SMALL},  {257, 2, MIDDLE}, {257, 2, MIDDLE}, {900, 2, MIDDLE},
                 {2000, 1, LARGE}, {65536, 1, LARGE}};
    OK(load(START_2
            "gemm f16 nt 1 512 4096 512 " MIDDLE " 2\ngemm f16 nt 1 128 4096 512 " SMALL " 4\n"
            "gemm f16 nt 1 2048 4096 512 default 0\ngemm f16 nn 1 129 4096 512 " MIDDLE " 3\n"
            "gemm f16 nt 1 16000 4096 512 " SMALL " 0\nend 5\n"));
    for (int i = 0; i < COUNT(cases); i++) {
        lk_gemm_problem problem = usual();
        problem.m = cases[i].m;
        OK(lk_gemm_choose(device, &problem));
        assert_string_equal(problem.instance, cases[i].instance);
        assert_int_equal(problem.split_k, cases[i].split_k);
    }
    lk_gemm_problem problem = usual();
    problem.m = 128;
    problem.split_k = 1;
    OK(lk_gemm_choose(device, &problem));
    assert_true(problem.split_k == 1 && problem.workspace_bytes == 0);
}

TEST(a_file_reads_the_same_however_it_was_saved)
{
    OK(load("\xEF\xBB\xBF# mine\r\n\r\nLanekit-Tuning 1\r\n DEVICE\tEMU:GFX942 # here\r\n"
            "GEMM  F16\tNT 1 8192 4096 512 GEMM_F16_64X64X64_ANY#best\r\n" ENTRY "end 2"));
    assert_string_equal(choice_for(usual()), SMALL);
}

TEST(a_former_name_stands_for_its_successor)
{
    lk_gemm_problem problem = usual();
    problem.m = problem.n = 64;
    assert_string_not_equal(choice_for(problem), LARGE);
    OK(load(START "gemm f16 nt 1 64 64 512 gemm_f16_256x128x32_fused\nend 1\n"));
    assert_string_equal(choice_for(problem), LARGE);
    OK(lk_tuning_load(device, NULL));
    problem.instance = "gemm_f16_256x128x32_fused";
    assert_string_equal(choice_for(problem), LARGE);
}

TEST(an_entry_is_for_its_own_pair_of_types_and_its_own_scales)
{
    OK(load(START_2 "gemm e5m2 nt 1 8192 4096 512 default 4\n"
                    "gemm e5m2,e4m3 nt 1 8192 4096 512 default 2\n"
                    "gemm e4m3,e5m2/128 nt 1 8192 4096 512 default 2\nend 3\n"));
    lk_gemm_problem problem = usual();
    problem.type = LK_E5M2;
    problem.b_type = LK_E4M3;
    OK(lk_gemm_choose(device, &problem));
    assert_int_equal(problem.split_k, 2);
    problem = usual();
    problem.type = LK_E4M3;
    problem.b_type = LK_E5M2;
    OK(lk_gemm_choose(device, &problem));
    assert_int_equal(problem.split_k, 1);
}

TEST(a_bad_file_names_its_fault_and_changes_nothing)
{
    static const char *const files[][2] = {
        {"", "not a tuning file"},
        {"lanekit-tuning 1\n" ENTRY "end 1\n", "line 2: expected the device"},
        {START "gemm f16 nt 1 1 1 1 gemm_fast\nend 1\n", "line 3: unknown instance 'gemm_fast'"},
        {START "gemm f32 nt 1 1 1 1 " SMALL "\nend 1\n", "cannot run a GEMM of f32"},
        {START "gemm f17 nt 1 1 1 1 " SMALL "\nend 1\n", "'f17' is not a type"},
        {START "gemm e4m3/64 nt 1 1 1 1 " SMALL "\nend 1\n", "'e4m3/64' is not a type"},
        {START "gemm f16/128 nt 1 1 1 1 " SMALL "\nend 1\n", "cannot run a GEMM of f16/128"},
        {START "gemm f16 nx 1 1 1 1 " SMALL "\nend 1\n", "the layout 'nx'"},
        {START "gemm f16 nt 1 -1 1 1 " SMALL "\nend 1\n", "'-1' is not a whole number"},
        {START "gemm f16 nt 1 1 1 " SMALL "\nend 1\n", "line 3: expected 'gemm TYPE"},
        {START ENTRY "end 2\n", "closes with 'end 2', and has 1"},
        {START_2 ENTRY "end 1\n", "INSTANCE SPLIT_K"},
        {START_2 "gemm f16 nt 1 1 1 1 default 1025\nend 1\n", "the limit of split_k"},
        {START "gemm f16 nt 1 1 1 1 default\nend 1\n", "unknown instance"},
        {START "end 0\n" ENTRY, "line 4: 'gemm' comes after the end"},
        {START ENTRY "gemm f16 nt 1 8192 4096 512 " LARGE "\nend 2\n", "another instance"},
    };
    static const char whole[] = START ENTRY "end 1";
    OK(load(whole));
    for (int i = 0; i < COUNT(files); i++)
        FAILS(load(files[i][0]), LK_ERROR_INVALID_ARGUMENT, files[i][1]);
    FAILS(load("lanekit-tuning 3\n"), LK_ERROR_UNSUPPORTED, "version 3");
    FAILS(load("lanekit-tuning 1\ndevice gfx942\nend 0\n"), LK_ERROR_UNSUPPORTED,
          "another device: 'gfx942', where this is 'emu:gfx942'");
    for (size_t length = 0; length < strlen(whole); length++) {
        save(whole, length);
        assert_int_not_equal(lk_tuning_load(device, path), LK_OK);
        assert_contains(lk_last_error(), path);
    }
    FAILS(lk_tuning_load(device, "/dev/zero"), LK_ERROR_INVALID_ARGUMENT, "a zero byte");
    FAILS(lk_tuning_load(device, "/tmp"), LK_ERROR_INVALID_ARGUMENT, "directory");
    FAILS(lk_tuning_load(NULL, path), LK_ERROR_INVALID_ARGUMENT, "device is NULL");
    assert_string_equal(choice_for(usual()), SMALL);
}

TEST(the_environment_serves_until_a_call_does)
{
    lk_gemm_problem problem = usual();
    setenv("LANEKIT_TUNING", path, 1);
    FAILS(lk_gemm_choose(device, &problem), LK_ERROR_INVALID_ARGUMENT, "LANEKIT_TUNING: ");
    save(START ENTRY "end 1\n", strlen(START ENTRY "end 1\n"));
    assert_string_equal(choice_for(usual()), SMALL);
    OK(lk_tuning_load(device, NULL));
    assert_string_equal(choice_for(usual()), LARGE);
}

#define WITH_FILE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
UNIT_TESTS(WITH_FILE(in_format_1_only_the_entrys_own_problem_follows_it),
           WITH_FILE(the_nearest_shape_gives_its_instance_and_its_split),
           WITH_FILE(a_file_reads_the_same_however_it_was_saved),
           WITH_FILE(a_former_name_stands_for_its_successor),
           WITH_FILE(an_entry_is_for_its_own_pair_of_types_and_its_own_scales),
           WITH_FILE(a_bad_file_names_its_fault_and_changes_nothing),
           WITH_FILE(the_environment_serves_until_a_call_does))
