/* Format 1 of a kernel's handle, which users' objects still have. None of this may change. */
#include "runtime/handle_v1.h"

#include <string.h>

static const char *const places[] = {"gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201", "sm_90"};
enum { PLACES = sizeof places / sizeof *places };

typedef struct variant {
    lki_lane_runner *run_lanes;
    int threads;
    uint32_t argument_bytes, launch_shared_bytes;
    int cluster_blocks;
    uint64_t note;
    const char *site, *headers;
} variant;

typedef struct handle {
    const char *name;
    uint64_t format;
    struct {
        const variant *fast, *checked;
        const unsigned char *code;
    } builds[PLACES];
} handle;

/* A GEMM's note has a byte for each of these. */
enum { MARK, M_BY_64, N_BY_64, A_TYPE, B_TYPE, B_PACKING, TRANSPOSES, FLAGS, NOTE_BYTES };

static void read_note(uint64_t note, uint64_t *facts)
{
    uint64_t bytes[NOTE_BYTES];
    for (int i = 0; i < NOTE_BYTES; i++)
        bytes[i] = note >> 8 * i & 0xFF;
    if (bytes[MARK] != 'G')
        return;
    facts[LKI_FACT_GEMM_M] = 64 * bytes[M_BY_64];
    facts[LKI_FACT_GEMM_N] = 64 * bytes[N_BY_64];
    facts[LKI_FACT_GEMM_A_TYPE] = bytes[A_TYPE];
    facts[LKI_FACT_GEMM_B_TYPE] = bytes[B_TYPE];
    facts[LKI_FACT_GEMM_B_PACKING] = bytes[B_PACKING];
    facts[LKI_FACT_GEMM_TRANSPOSE_A] = bytes[TRANSPOSES] % 16;
    facts[LKI_FACT_GEMM_TRANSPOSE_B] = bytes[TRANSPOSES] / 16;
    facts[LKI_FACT_GEMM_OWN_EPILOGUE] = bytes[FLAGS] & 1;
    facts[LKI_FACT_GEMM_SUMS_INTEGERS] = bytes[FLAGS] >> 1 & 1;
    facts[LKI_FACT_GEMM_UNFUSED] = bytes[FLAGS] >> 2 & 1;
}

bool lki_read_build_v1(const lk_kernel *kernel, const lki_arch *arch, lki_found_build *found)
{
    const handle *old = (const handle *)kernel;
    for (int i = 0; i < PLACES; i++) {
        const variant *fast = old->builds[i].fast;
        if (!fast || (arch && strcmp(arch->name, places[i]) != 0))
            continue;
        *found = (lki_found_build){
            .code = old->builds[i].code,
            .fast = fast->run_lanes,
            .checked = old->builds[i].checked->run_lanes,
            .site = fast->site,
            .headers = fast->headers,
            .headers_length = strlen(fast->headers) - strlen("target/emu/entry.h"),
            .facts = {[LKI_FACT_THREADS] = (uint64_t)fast->threads,
                      [LKI_FACT_ARGUMENT_BYTES] = fast->argument_bytes,
                      [LKI_FACT_LAUNCH_SHARED_BYTES] = fast->launch_shared_bytes,
                      [LKI_FACT_CLUSTER_BLOCKS] = (uint64_t)fast->cluster_blocks}};
        read_note(fast->note, found->facts);
        return true;
    }
    return false;
}
