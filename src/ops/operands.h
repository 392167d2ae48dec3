/* Checks that the operations share. */
#ifndef OPS_OPERANDS_H
#define OPS_OPERANDS_H

#include "runtime/error.h"

#include <lanekit/index.h>
#include <lanekit/ops.h>

#include <inttypes.h>

/* Shipped kernels have their own prefix, so that a user's kernel may have the same name. */
#define SHIPPED_KERNEL(name) extern const lk_kernel name __asm__("lki_kernel_" #name)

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

#define UNSUPPORTED_TYPE(operation, type, supported) \
    FAIL(LK_ERROR_UNSUPPORTED, "%s takes %s, not %s", operation, supported, lk_type_name(type))

#endif
