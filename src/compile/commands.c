/* The compilers' flags, for each step. */
#include "compile/steps.h"

#include <string.h>

static const char *symbol_prefix(const compile_job *job)
{
    return job->is_shipped ? "lki_kernel_" : "lk_kernel_";
}

static void add_flags(const compile_job *job, words *command)
{
    lki_add_word(command, "-DLKI_MODULE");
    lki_add_word(command, "-I%s", job->headers);
    lki_add_list(command, &job->flags);
}

static void add_c_flags(const compile_job *job, words *command)
{
    ADD_WORDS(command, "-x", "c", "-std=c11", "-Werror=incompatible-pointer-types",
              "-Werror=implicit-function-declaration");
    lki_add_word(command, "-DLKI_SYMBOL_PREFIX=%s", symbol_prefix(job));
    add_flags(job, command);
    lki_add_list(command, &job->options);
}

static bool is_generic(kernel_build build)
{
    return strstr(build.name, "-generic") != NULL;
}

/* A generic processor needs its record's version. A chip that is built on its own does not. */
static void add_version(const compile_job *job, kernel_build build, words *command)
{
    int asked = job->code_object_version;
    int version = !asked || (is_generic(build) && asked < build.version) ? build.version : asked;
    lki_add_word(command, "-mcode-object-version=%d", version);
    lki_add_word(command, "-DLKI_CODE_OBJECT_VERSION=%d", version);
}

/* By default, hipcc makes what its runtime loads. */
void lki_add_hipcc_target(const compile_job *job, kernel_build build, words *command)
{
    ADD_WORDS(command, job->hipcc, "-x", "hip", "-std=c++17", "--cuda-device-only");
    lki_add_word(command, "--offload-arch=%s", build.name);
    if (job->code_object_version || is_generic(build))
        add_version(job, build, command);
}

static void add_amd_flags(kernel_build build, words *command)
{
    /* Without this, LLVM joins narrow accesses into vectors at any alignment. */
    ADD_WORDS(command, "-O3", "-Xclang", "-target-feature", "-Xclang", "-unaligned-access-mode");
    /* With half registers, LLVM 22 loses some uniform 16-bit values. */
    if (build.family == LK_FAMILY_RDNA3)
        ADD_WORDS(command, "-Xclang", "-target-feature", "-Xclang", "-real-true16");
    /* These are for the reports of sim: devices. The instructions stay the same. */
    ADD_WORDS(command, "-gdwarf-4", "-gline-tables-only");
}

static void start_for_gpu(const compile_job *job, kernel_build build, words *command)
{
    if (build.compiler == BY_NVCC) {
        /* Warning 549 takes LK_SIZE of an unset static buffer for a read of it. */
        ADD_WORDS(command, job->nvcc, "-x", "cu", "-std=c++17", "-diag-suppress=549", "-ptx");
        lki_add_word(command, "-arch=%s", build.name);
        add_flags(job, command);
    } else if (build.compiler == BY_HIPCC) {
        lki_add_hipcc_target(job, build, command);
        ADD_WORDS(command, "--no-gpu-bundle-output", "-Qunused-arguments");
        add_amd_flags(build, command);
        add_flags(job, command);
    } else {
        ADD_WORDS(command, job->clang, "--target=amdgcn-amd-amdhsa", "-nogpulib", "-ffreestanding");
        lki_add_word(command, "-mcpu=%s", build.name);
        add_version(job, build, command);
        add_amd_flags(build, command);
        add_c_flags(job, command);
    }
}

static void add_layouts(const compile_job *job, words *command)
{
    if (job->shows_layouts)
        ADD_WORDS(command, "-DLKI_SHOW_LAYOUTS", "-Xclang", "-fdump-record-layouts", "-Xclang",
                  "-fdump-record-layouts-canonical");
}

static void add_files(compile_step *step, const char *input, const char *output)
{
    ADD_WORDS(step->commands, "-MD", "-MF", step->dependencies, "-MT", "made", input, "-o", output);
}

static void write_code(compile_job *job, compile_step *step)
{
    words *second = &step->commands[1];
    const char *between = step->made;
    start_for_gpu(job, step->build, step->commands);
    if (step->build.compiler == BY_NVCC) {
        between =
            lki_add_word(&job->kept, "%s/%s/%s.ptx", job->code_folder, step->build.name, job->name);
        ADD_WORDS(second, job->nvcc, "-cubin", between, "-o", step->made);
        lki_add_word(second, "-arch=%s", step->build.name);
    } else {
        lki_add_word(step->commands, "-c");
    }
    /* In two commands, since clang then compiles in its own process and starts no other. */
    if (step->build.compiler == BY_CLANG) {
        between = lki_add_word(&job->kept, "%s.%s.gpu", job->stem, step->build.name);
        ADD_WORDS(second, job->linker, "--no-undefined", "-shared", between, "-o", step->made);
    }
    add_files(step, job->source, between);
}

static void write_facts(compile_job *job, compile_step *step)
{
    start_for_gpu(job, step->build, step->commands);
    ADD_WORDS(step->commands, "-w", "-DLKI_FACTS_ONLY");
    if (step->build.compiler != BY_NVCC) {
        lki_add_word(step->commands, "-S");
        add_layouts(job, step->commands);
    }
    add_files(step, job->source, step->made);
}

static void start_for_host(const compile_job *job, words *command)
{
    lki_add_list(command, &job->host_compiler);
    ADD_WORDS(command, "-c", "-fPIC", "-fvisibility=hidden", "-fno-math-errno", "-ffp-contract=off",
              "-fno-stack-protector", "-fstack-clash-protection", "-U_FORTIFY_SOURCE", "-gdwarf-4");
    /* Without the first, gcc keeps a static variable in a register across a switch of lanes. */
    if (!job->clang_major)
        ADD_WORDS(command, "-fno-ipa-reference", "-fno-var-tracking-assignments", "-Wno-psabi");
}

/* The checker supplies the sanitizers' hooks. No two accesses may share one call of a hook. */
static void add_checking(const compile_job *job, words *command)
{
    ADD_WORDS(command, "-O1", "-fsanitize=thread,alignment,shift,signed-integer-overflow",
              "-DLKI_CHECKED");
    if (job->clang_major || job->gcc_major >= 12)
        lki_add_word(command, "-ftrivial-auto-var-init=pattern");
    if (!job->clang_major) {
        ADD_WORDS(command, "-g1", "-fsanitize=bounds,object-size", "-Wno-tsan", "-fno-builtin",
                  "--param=tsan-instrument-func-entry-exit=0");
        return;
    }
    lki_add_word(command, "-fsanitize=array-bounds");
    if (job->clang_major >= 20) /* Older ones can only trap. */
        ADD_WORDS(command, "-fsanitize=local-bounds", "-fno-sanitize-trap=local-bounds",
                  "-fsanitize-recover=local-bounds");
    ADD_WORDS(command, "-gline-tables-only", "-fno-vectorize", "-fno-slp-vectorize",
              "-fno-sanitize-thread-func-entry-exit", "-mllvm",
              "-tsan-instrument-read-before-write", "-mllvm", "-enable-tail-merge=false", "-mllvm",
              "-simplifycfg-sink-common=false", "-mllvm", "-simplifycfg-hoist-common=false");
}

/* Renames the calls in a checked kernel to the hooks in src/emu/check. */
static void add_hooks(words *command)
{
    static const char *const accesses[] = {"read", "write", "unaligned_read", "unaligned_write"};
    static const char *const copies[] = {"memcpy", "memmove", "memset"};
    static const char *const plain[] = {"read_range", "write_range", "init", "atomic_thread_fence",
                                        "atomic_signal_fence"};
    /* clang-format off */
    static const char *const atomics[] = {
        "load", "store", "exchange", "fetch_add", "fetch_sub", "fetch_and", "fetch_or", "fetch_xor",
        "fetch_nand", "compare_exchange_strong", "compare_exchange_weak", "compare_exchange_val"};
    static const char *const faults[][2] = {
        {"type_mismatch_v1", "misaligned"},     {"add_overflow", "add_overflow"},
        {"sub_overflow", "subtract_overflow"},  {"mul_overflow", "multiply_overflow"},
        {"negate_overflow", "negate_overflow"}, {"divrem_overflow", "divide_overflow"},
        {"shift_out_of_bounds", "bad_shift"},   {"out_of_bounds", "outside_array"},
        {"local_out_of_bounds", "outside_object"}};
    /* clang-format on */
    for (size_t i = 0; i < sizeof accesses / sizeof *accesses; i++)
        for (int bytes = 1; bytes <= 16; bytes *= 2)
            lki_add_word(command, "--redefine-sym=__tsan_%s%d=lk_emu_%s%d", accesses[i], bytes,
                         accesses[i], bytes);
    for (size_t i = 0; i < sizeof atomics / sizeof *atomics; i++)
        for (int bits = 8; bits <= 64; bits *= 2)
            lki_add_word(command, "--redefine-sym=__tsan_atomic%d_%s=lk_emu_atomic%d_%s", bits,
                         atomics[i], bits, atomics[i]);
    for (size_t i = 0; i < sizeof copies / sizeof *copies; i++) {
        lki_add_word(command, "--redefine-sym=%s=lk_emu_%s", copies[i], copies[i]);
        lki_add_word(command, "--redefine-sym=__tsan_%s=lk_emu_instrumented_%s", copies[i],
                     copies[i]);
    }
    for (size_t i = 0; i < sizeof plain / sizeof *plain; i++)
        lki_add_word(command, "--redefine-sym=__tsan_%s=lk_emu_%s", plain[i], plain[i]);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        lki_add_word(command, "--redefine-sym=__ubsan_handle_%s=lk_emu_%s", faults[i][0],
                     faults[i][1]);
}

/* Only the images and the handles stay global, so that one file's builds can be linked together. */
static void write_for_host(compile_job *job, compile_step *step)
{
    words *command = step->commands, *second = &step->commands[1];
    const char *input = job->source;
    bool has_images = job->images & HOST_IMAGES || step->kind != HANDLE_STEP;
    start_for_host(job, command);
    ADD_WORDS(second, job->objcopy, "--wildcard", step->made);
    lki_add_word(second, "--keep-global-symbol=%s*", symbol_prefix(job));
    if (step->kind == FAST_STEP) {
        ADD_WORDS(command, job->is_debug ? "-O0" : "-O2", "-DLK_STRICT_INDICES");
        if (job->has_lines_only && !job->is_debug)
            lki_add_word(command, "-g1");
    } else if (step->kind == CHECKED_STEP) {
        add_checking(job, command);
        add_hooks(second);
    } else {
        ADD_WORDS(command, "-g0", "-O1", has_images ? "-DLKI_HANDLE" : "-w", "-include");
        lki_add_word(command, "%s.handle.h", job->stem);
        input = has_images ? input : lki_add_word(&job->kept, "%s.handle.c", job->stem);
    }
    add_c_flags(job, command);
    if (has_images)
        lki_add_word(command, "-DLKI_EMULATE=%s", step->build.emulated);
    add_files(step, input, step->made);
}

static void write_layouts(compile_job *job, compile_step *step)
{
    ADD_WORDS(step->commands, job->clang, "-fsyntax-only", "-w");
    add_c_flags(job, step->commands);
    lki_add_word(step->commands, "-DLKI_EMULATE=%s", step->build.emulated);
    add_layouts(job, step->commands);
    add_files(step, job->source, step->made);
}

void lki_write_commands(compile_job *job, compile_step *step)
{
    if (step->kind == CODE_STEP)
        write_code(job, step);
    else if (step->kind == FACTS_STEP)
        write_facts(job, step);
    else if (step->kind == LAYOUTS_STEP)
        write_layouts(job, step);
    else
        write_for_host(job, step);
}
