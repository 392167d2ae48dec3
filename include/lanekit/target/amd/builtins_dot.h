/* AMD hardware without matrix cores: a 16 x 16 product from dot instructions.
 *
 * A lane holds a whole row of A and a whole column of B. DPP's row_share:N lets it read the row of
 * lane N of its half wave at no cost, and multiply that by its own column. */
#ifndef LANEKIT_TARGET_AMD_BUILTINS_DOT_H
#define LANEKIT_TARGET_AMD_BUILTINS_DOT_H

#include <lanekit/target/amd/builtins.h>
#include <lanekit/target/matrix_instructions.h>

/* clang-format off */
#define LKI_DOT(name, sum, row, operands) name "_dpp %" #sum ", " operands " row_share:" #row "\n"
#define LKI_DOTS(name, operands)                                                               \
    LKI_DOT(name, 0, 0, operands) LKI_DOT(name, 1, 2, operands) LKI_DOT(name, 2, 4, operands)  \
    LKI_DOT(name, 3, 6, operands) LKI_DOT(name, 4, 8, operands) LKI_DOT(name, 5, 10, operands) \
    LKI_DOT(name, 6, 12, operands) LKI_DOT(name, 7, 14, operands)
#define LKI_SUMS                                                    \
    "+&v"(sums[0]), "+&v"(sums[1]), "+&v"(sums[2]), "+&v"(sums[3]), \
    "+&v"(sums[4]), "+&v"(sums[5]), "+&v"(sums[6]), "+&v"(sums[7])

/* The compiler would share DPP moves and widened values between products, and run out of registers,
 * hence the assembly. Being volatile keeps it out of divergent branches. */
#define LKI_ISSUE(a_is, b_is, each, name, ...)                                                   \
    if (a_type == (a_is) && (a_is) != LK_BF16)                                                   \
        __asm__ volatile(LKI_DOTS(name, "%8, %9") : LKI_SUMS : "v"(x), "v"(y));                  \
    if (a_type == (a_is) && (a_is) == LK_BF16)                                                   \
        __asm__ volatile("v_lshlrev_b32 %8, 16, %10\n v_lshlrev_b32 %9, 16, %11\n"               \
                         LKI_DOTS(name, "%8, %9")                                                \
                         "v_and_b32 %8, 0xFFFF0000, %10\n v_and_b32 %9, 0xFFFF0000, %11\n"       \
                         LKI_DOTS(name, "%8, %9")                                                \
                         : LKI_SUMS, "=&v"(wide_x), "=&v"(wide_y) : "v"(x), "v"(y));
/* clang-format on */

LK_DEVICE void lki_matrix_instructions(lk_type a_type, lk_type b_type, int bytes, void *d,
                                       const void *a, const void *b, const char *site)
{
    (void)b_type, (void)bytes, (void)site;
    uint32_t sums[8], a_words[8], b_words[8];
    LKI_COPY(sums, d, sizeof sums);
    LKI_COPY(a_words, a, sizeof a_words);
    LKI_COPY(b_words, b, sizeof b_words);
    LKI_UNROLL
    for (int word = 0; word < 8; word++) {
        uint32_t x = a_words[word], y = b_words[word], wide_x, wide_y;
        LKI_MATRIX_INSTRUCTIONS(LKI_ISSUE);
    }
    LKI_COPY(d, sums, sizeof sums);
}

#endif
