#include "ops/common/runs.h"
#include "sort_choices/arguments.h"

SHIPPED_KERNEL(sort_choices_i32);

/* Each group reads all the choices, so this sort is not for very many groups. */
enum { MAX_CHOICES = 1 << 30, MAX_GROUPS = 1 << 16 };

lk_status lk_sort_choices(lk_stream *stream, int32_t *ends, int32_t *row_numbers, int32_t *places,
                          const int32_t *choices, int64_t tokens, int64_t k, int64_t groups)
{
    REQUIRE(stream);
    int64_t count;
    TRY(lki_count_elements("sort_choices", tokens, k, 1, &count));
    if (count > MAX_CHOICES)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "sort_choices: there are %" PRId64 " choices, of 2^30 at most", count);
    if (groups < 1 || groups > MAX_GROUPS)
        return INVALID("sort_choices: groups is %" PRId64 ", and must be from 1 to 2^16", groups);
    const operand tensors[] = {{"ends", ends, LK_I32, groups},
                               {"row_numbers", row_numbers, LK_I32, count},
                               {"places", places, LK_I32, count},
                               {"choices", choices, LK_I32, count}};
    TRY(lki_check_apart("sort_choices", tensors, 3, 4));
    sort_choices_arguments args = {.ends = ends,
                                   .row_numbers = row_numbers,
                                   .places = places,
                                   .choices = choices,
                                   .count = (int)count,
                                   .groups = (int)groups,
                                   .k = lki_divisor_of(count ? k : 1)};
    return lk_launch(stream, &sort_choices_i32, lk_grid_1d(groups + 1), &args, sizeof args);
}
