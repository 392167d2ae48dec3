/* Layer and RMS normalisation of each row. The head of a row stays in registers, so most rows are
 * read once; what lies beyond is read twice. An instance defines NAME and ELEMENT, and WEIGHT
 * if gamma and beta are of another type.
 *
 * It works on d = (x - the row's first element) / 2, which loses nothing to a large offset and
 * cannot overflow, and scales the squares by the largest of those, so that they cannot either. */
#include "arguments.h"
#include "common/row.h"

#ifndef WEIGHT
#define WEIGHT ELEMENT
#endif

enum { HELD_STEPS = 32 / WIDTH };

typedef struct extent {
    float mean, largest;
} extent;

LK_DEVICE extent join(extent a, extent b)
{
    extent both = {a.mean + b.mean, lk_max(a.largest, b.largest)};
    return both;
}

/* Zero past the row's end. */
LK_DEVICE numbers load_distances(row_team team, row_arguments args, int64_t first, float pivot)
{
    numbers values = load_step(team, args, first, pivot);
    LK_STATIC_FOR (i, WIDTH)
        LK_AT(values, i) = 0.5F * LK_AT(values, i) - 0.5F * pivot;
    return values;
}

LK_DEVICE int count_inside(row_team team, row_arguments args, int64_t first)
{
    return lk_clamp_count(args.columns - first - team.rank * WIDTH, WIDTH);
}

/* Gamma or beta. */
LK_DEVICE numbers load_weights(row_team team, row_arguments args, const void *weights,
                               int64_t first, float absent)
{
    numbers values;
    LK_FILL(values, absent);
    if (weights) {
        LK_STATIC_BUFFER(WEIGHT, WIDTH) stored;
        int count = lk_clamp_count(args.columns - first, team.stride);
        lk_load(&stored, lk_bind_global((const WEIGHT *)weights + first, count), team.rank * WIDTH);
        LK_CONVERT_EACH(values, stored);
    }
    return values;
}

LK_DEVICE void store_normalized(row_team team, normalize_arguments args, int64_t first,
                                numbers distances, float mean, float scale, float factor)
{
    numbers gamma = load_weights(team, args.rows, args.gamma, first, 1);
    numbers results = load_weights(team, args.rows, args.beta, first, 0);
    LK_STATIC_FOR (i, WIDTH)
        LK_AT(results, i) = lk_fma((LK_AT(distances, i) - mean) * scale * factor, LK_AT(gamma, i),
                                   LK_AT(results, i));
    store_step(team, args.rows, first, results);
}

LK_KERNEL(NAME, normalize_arguments, args, THREADS)
{
    LK_BLOCK_SCRATCH(scratch, THREADS);
    row_arguments rows = args.rows;
    row_team team = team_for(rows.columns);
    if (team.row >= rows.rows)
        return;
    int head = lk_clamp_count(rows.columns, HELD_STEPS * team.stride);
    float share = 1 / (float)rows.columns;
    /* Only first lanes read it: in place, no other is ordered before its overwriting. */
    const ELEMENT *start = (const ELEMENT *)rows.in + team.row * rows.columns;
    float pivot = lk_uniform(args.centres && lk_lane_id() == 0 ? lk_to_f32(*start) : 0.0F);

    extent seen = {0, 0};
    double tail_sum = 0, tail_squares = 0, tail_count = 0;
    for (int64_t first = head; first < rows.columns; first += team.stride) {
        numbers distances = load_distances(team, rows, first, pivot);
        LK_STATIC_FOR (i, WIDTH) {
            double distance = LK_AT(distances, i);
            tail_sum += distance;
            tail_squares += distance * distance;
            seen.largest = lk_max(seen.largest, lk_abs(LK_AT(distances, i)));
        }
        tail_count += count_inside(team, rows, first);
    }
    /* An infinite sum must not meet RMSNorm's mean of zero. */
    tail_sum = args.centres ? tail_sum : 0;
    seen.mean = (float)(tail_sum * (double)share);

    LK_STATIC_BUFFER(numbers, HELD_STEPS) held;
    LK_CLEAR(held);
    LK_STATIC_FOR (step, HELD_STEPS)
        if (step * team.stride < head)
            LK_AT(held, step) = load_step(team, rows, step * team.stride, pivot);
    LK_STATIC_FOR (step, HELD_STEPS)
        if (step * team.stride < head)
            LK_STATIC_FOR (i, WIDTH) {
                float distance = 0.5F * LK_AT(LK_AT(held, step), i) - 0.5F * pivot;
                LK_AT(LK_AT(held, step), i) = distance;
                seen.mean = lk_fma(distance, share, seen.mean);
                seen.largest = lk_max(seen.largest, lk_abs(distance));
            }
    seen = TEAM_REDUCE(team, &scratch, join, seen);
    float mean = args.centres ? seen.mean : 0;
    float scale = 1 / lk_min(lk_max(lk_max(seen.largest, args.half_root_eps), 0x1p-100F), 0x1p100F);

    double wide_mean = mean, wide_scale = scale;
    float squares = (float)((tail_squares - wide_mean * (2 * tail_sum - tail_count * wide_mean)) *
                            wide_scale * wide_scale);
    LK_STATIC_FOR (step, HELD_STEPS)
        if (step * team.stride < head)
            LK_STATIC_FOR (i, WIDTH) {
                float spread = (LK_AT(LK_AT(held, step), i) - mean) * scale;
                squares += i < count_inside(team, rows, step * team.stride) ? spread * spread : 0;
            }
    float root_eps = args.half_root_eps * scale;
    float factor =
        lk_rsqrt(TEAM_REDUCE(team, &scratch, lk_add, squares) * share + root_eps * root_eps);

    LK_STATIC_FOR (step, HELD_STEPS)
        if (step * team.stride < head)
            store_normalized(team, args, step * team.stride, LK_AT(held, step), mean, scale,
                             factor);
    for (int64_t first = head; first < rows.columns; first += team.stride)
        store_normalized(team, args, first, load_distances(team, rows, first, pivot), mean, scale,
                         factor);
}
