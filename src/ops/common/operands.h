/* Checks that the operations share. */
#ifndef OPS_COMMON_OPERANDS_H
#define OPS_COMMON_OPERANDS_H

#include "runtime/error.h"

#include <lanekit/index.h>
#include <lanekit/ops.h>

#include <inttypes.h>

/* Shipped kernels have their own prefix, so that a user's kernel may have the same name. */
#define SHIPPED_KERNEL(name) extern const lk_kernel name __asm__("lki_kernel_" #name)

/* An operation's instances for f32, f16 and bf16, as name_instances[type]. */
#define FLOAT_INSTANCES(name)                            \
    SHIPPED_KERNEL(name##_f32);                          \
    SHIPPED_KERNEL(name##_f16);                          \
    SHIPPED_KERNEL(name##_bf16);                         \
    static const lk_kernel *const name##_instances[] = { \
        [LK_F32] = &name##_f32, [LK_F16] = &name##_f16, [LK_BF16] = &name##_bf16}

/* The same, and for i32 and i64. */
#define NUMBER_INSTANCES(name)                                                    \
    SHIPPED_KERNEL(name##_f32);                                                   \
    SHIPPED_KERNEL(name##_f16);                                                   \
    SHIPPED_KERNEL(name##_bf16);                                                  \
    SHIPPED_KERNEL(name##_i32);                                                   \
    SHIPPED_KERNEL(name##_i64);                                                   \
    static const lk_kernel *const name##_instances[] = {[LK_F32] = &name##_f32,   \
                                                        [LK_F16] = &name##_f16,   \
                                                        [LK_BF16] = &name##_bf16, \
                                                        [LK_I32] = &name##_i32,   \
                                                        [LK_I64] = &name##_i64}

typedef struct operand {
    const char *name;
    const void *pointer;
    lk_type type;
    int64_t elements;
} operand;

/* Sets *elements to the product of three sizes, or refuses them. */
lk_status lki_count_elements(const char *operation, int64_t a, int64_t b, int64_t c,
                             int64_t *elements);
/* An output and an input must be aligned to their elements, and apart; or the same if `in_place`.
 */
lk_status lki_check_operands(const char *operation, operand out, operand in, bool in_place);

/* Takes f32, f16 and bf16. */
lk_status lki_check_float_type(const char *operation, lk_type type);
/* Takes i32 and i64 too. */
lk_status lki_check_number_type(const char *operation, lk_type type);
lk_status lki_check_activation(const char *operation, lk_activation activation);
/* Copies a struct that starts with its struct_size over `whole`, which holds the defaults: a
 * program built against an older, shorter one gets those for the rest. */
lk_status lki_read_problem(const char *operation, const char *initialiser, void *whole,
                           const void *given, size_t least_bytes);
/* For a length from 1 to under 2^32. */
lk_divisor lki_divisor_of(int64_t length);

#define UNSUPPORTED_TYPE(operation, type, supported) \
    FAIL(LK_ERROR_UNSUPPORTED, "%s takes %s, not %s", operation, supported, lk_type_name(type))

#endif
