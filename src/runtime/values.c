/* The host's side of the plain values: address spaces, element types and alignments. */
#include "runtime/arch.h"
#include "runtime/error.h"

#include <lanekit/alignment.h>
#include <lanekit/convert.h>
#include <lanekit/space.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const struct {
    lk_space space;
    const char *name;
} spaces[] = {
    {LK_SPACE_GENERIC, "generic"}, {LK_SPACE_GLOBAL, "global"},
    {LK_SPACE_SHARED, "shared"},   {LK_SPACE_CONSTANT, "constant"},
    {LK_SPACE_LOCAL, "local"},     {LK_SPACE_SHARED_CLUSTER, "shared-cluster"},
    {LK_SPACE_LDS, "lds"},         {LK_SPACE_VGPR, "vgpr"},
};
enum { SPACE_NAMES = sizeof spaces / sizeof *spaces };

lk_status lk_space_from_int(int number, lk_space *space)
{
    REQUIRE(space);
    for (int i = 0; i < SPACE_NAMES; i++)
        if ((int)spaces[i].space == number) {
            *space = spaces[i].space;
            return LK_OK;
        }
    return INVALID("%d is not an address space: they are 0, 1, 3, 4, 5 and 7", number);
}

const char *lk_space_name(lk_space space)
{
    for (int i = 0; i < SPACE_NAMES; i++)
        if (spaces[i].space == space)
            return spaces[i].name;
    return "unknown";
}

lk_status lk_space_parse(const char *text, lk_space *space)
{
    REQUIRE(text);
    REQUIRE(space);
    for (int i = 0; i < SPACE_NAMES; i++)
        if (strcasecmp(text, spaces[i].name) == 0) {
            *space = spaces[i].space;
            return LK_OK;
        }
    return INVALID("'%.64s' is not an address space: they are generic, global, shared (lds), "
                   "constant, local (vgpr) and shared-cluster",
                   text);
}

lk_status lk_space_target_number(lk_space space, const char *arch, int *number)
{
    REQUIRE(arch);
    REQUIRE(number);
    TRY(lk_space_from_int((int)space, &space));
    const lki_arch *target = lki_arch_named(arch);
    if (!target)
        return INVALID("unknown architecture '%.64s': lanekit has" LKI_ARCH_LIST, arch);
    if (space == LK_SPACE_SHARED_CLUSTER && !target->has_clusters)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "%s has no shared-cluster space: on AMD, 7 is a buffer pointer", target->name);
    *number = (int)space;
    return LK_OK;
}

#define TYPE_ROW(name, T, code, kind, bits, ...) [code] = {#name, (bits) / 8},
#define TYPE_IN_LIST(name, ...) " " #name
static const struct {
    const char *name;
    size_t bytes;
} types[] = {{"unknown", 0}, LKI_TYPES(TYPE_ROW)};
enum { TYPE_COUNT = sizeof types / sizeof *types };

const char *lk_type_name(lk_type type)
{
    return types[(unsigned)type < TYPE_COUNT ? type : 0].name;
}

size_t lk_type_bytes(lk_type type)
{
    return types[(unsigned)type < TYPE_COUNT ? type : 0].bytes;
}

/* The names of NumPy, ml_dtypes, PyTorch, rocBLAS and hipBLASLt. Their plain fp8 names are left
 * out, since those have meant both OCP and FNUZ. */
static const struct {
    const char *name;
    lk_type type;
} other_names[] = {
    {"float64", LK_F64},
    {"fp64", LK_F64},
    {"double", LK_F64},
    {"float32", LK_F32},
    {"fp32", LK_F32},
    {"float16", LK_F16},
    {"fp16", LK_F16},
    {"half", LK_F16},
    {"bfloat16", LK_BF16},
    {"float8_e4m3fn", LK_E4M3},
    {"float8_e5m2", LK_E5M2},
    {"float8_e4m3fnuz", LK_E4M3FNUZ},
    {"float8_e5m2fnuz", LK_E5M2FNUZ},
    {"float8_e8m0fnu", LK_E8M0},
    {"float4_e2m1fn_x2", LK_E2M1X2},
    {"f8_fnuz", LK_E4M3FNUZ},
    {"bf8_fnuz", LK_E5M2FNUZ},
    {"int8", LK_I8},
    {"int16", LK_I16},
    {"int32", LK_I32},
    {"int64", LK_I64},
    {"uint8", LK_U8},
    {"uint16", LK_U16},
    {"uint32", LK_U32},
    {"uint64", LK_U64},
};

/* PyTorch puts its own name before a type's, and AMD's benchmarks "_r" after it, for real. */
static bool names(const char *text, const char *name)
{
    text += strncasecmp(text, "torch.", strlen("torch.")) == 0 ? strlen("torch.") : 0;
    size_t length = strlen(name);
    return strncasecmp(text, name, length) == 0 &&
           (!text[length] || strcasecmp(text + length, "_r") == 0);
}

lk_status lk_type_parse(const char *text, lk_type *type)
{
    REQUIRE(text);
    REQUIRE(type);
    for (int i = 1; i < TYPE_COUNT; i++)
        if (names(text, types[i].name)) {
            *type = (lk_type)i;
            return LK_OK;
        }
    for (size_t i = 0; i < sizeof other_names / sizeof *other_names; i++)
        if (names(text, other_names[i].name)) {
            *type = other_names[i].type;
            return LK_OK;
        }
    return INVALID("'%.64s' is not a type: lanekit has" LKI_TYPES(TYPE_IN_LIST), text);
}

uint64_t lk_alignment_hash(lk_alignment alignment)
{
    uint64_t bytes = lk_alignment_bytes(alignment);
    return (uint64_t)lk_random(bytes, 0) << 32 | lk_random(bytes, 1);
}

int lk_alignment_print(lk_alignment alignment, char *text, size_t capacity)
{
    return snprintf(text, text ? capacity : 0,
                    alignment.lki_chosen ? "%" PRIu64 " bytes" : "default (%" PRIu64 " bytes)",
                    lk_alignment_bytes(alignment));
}
