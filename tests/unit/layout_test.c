#include "../device/harness.h"

#include <stdlib.h>

/* The naive side: a table of every element's offset, or -1, which each transform rebuilds. */
enum { MOST = 4096 };
typedef struct {
    int rank, lengths[8];
    int64_t offsets[MOST];
} table;

static int elements_of(const table *t)
{
    int count = 1;
    for (int i = 0; i < t->rank; i++)
        count *= t->lengths[i];
    return count;
}

static void unravel(const table *t, int flat, int *index)
{
    for (int i = t->rank - 1; i >= 0; flat /= t->lengths[i--])
        index[i] = flat % t->lengths[i];
}

static int64_t look_up(const table *t, const int *index)
{
    int flat = 0;
    for (int i = 0; i < t->rank; i++) {
        if (index[i] < 0 || index[i] >= t->lengths[i])
            return -1;
        flat = flat * t->lengths[i] + index[i];
    }
    return t->offsets[flat];
}

static void insert(int *list, int at, int value)
{
    memmove(list + at + 1, list + at, (size_t)(7 - at) * sizeof *list);
    list[at] = value;
}

static int take(int *list, int at)
{
    int value = list[at];
    memmove(list + at, list + at + 1, (size_t)(7 - at) * sizeof *list);
    return value;
}

enum { PAD, SLICE, FREEZE, INSERT, EMBED, UNMERGE, MERGE, MODULO, XOR, SWAP, KINDS };

/* Applies a random transform to both, if it fits. */
static bool transform(int kind, lk_layout *layout, table *t)
{
    static table old;
    old = *t;
    int axis = (int)pick(0, t->rank - 1), other = (int)pick(0, t->rank - 1), n = t->lengths[axis],
        *lengths = t->lengths;
    int a = (int)pick(0, n - 1), b = (int)pick(1, 3);
    bool grows = kind == INSERT || kind == EMBED || kind == UNMERGE;
    if ((grows && t->rank == 6) || (kind == FREEZE && t->rank == 1) ||
        (kind == MERGE && axis == t->rank - 1) || (kind == UNMERGE && n % b) ||
        (kind == EMBED && b > n) || (kind == XOR && (n & (n - 1) || other == axis)) ||
        elements_of(t) > MOST / 5)
        return false;
    switch (kind) {
    case PAD: *layout = lk_layout_pad(*layout, axis, a, b), lengths[axis] += a + b; break;
    case SLICE: *layout = lk_layout_slice(*layout, axis, a, n), lengths[axis] -= a; break;
    case FREEZE:
        *layout = lk_layout_freeze(*layout, axis, a), take(lengths, axis), t->rank--;
        break;
    case INSERT: *layout = lk_layout_insert(*layout, axis, b), insert(lengths, axis, b); break;
    case EMBED:
        lengths[axis] = b, insert(lengths, axis, (n - b) / 2 + 1),
        *layout = lk_layout_embed(*layout, axis, lengths[axis], 2, b, 1);
        break;
    case UNMERGE:
        *layout = lk_layout_unmerge(*layout, axis, b), lengths[axis] = b,
        insert(lengths, axis, n / b);
        break;
    case MERGE:
        *layout = lk_layout_merge(*layout, axis), take(lengths, axis), lengths[axis] *= n,
        t->rank--;
        break;
    case MODULO:
        *layout = lk_layout_modulo(*layout, axis, n + a + b), lengths[axis] += a + b;
        break;
    case XOR: *layout = lk_layout_xor(*layout, axis, other); break;
    default:
        *layout = lk_layout_swap(*layout, axis, other), lengths[axis] = lengths[other],
        lengths[other] = n;
        break;
    }
    t->rank += grows;
    for (int flat = 0; flat < elements_of(t); flat++) {
        int index[8] = {0};
        unravel(t, flat, index);
        int own = index[axis];
        switch (kind) {
        case PAD: index[axis] -= a; break;
        case SLICE: index[axis] += a; break;
        case FREEZE: insert(index, axis, a); break;
        case INSERT: take(index, axis); break;
        case EMBED:
        case UNMERGE: take(index, axis), index[axis] += own * (kind == EMBED ? 2 : b); break;
        case MERGE:
            index[axis] %= old.lengths[axis + 1], insert(index, axis, own / old.lengths[axis + 1]);
            break;
        case MODULO: index[axis] %= n; break;
        case XOR: index[axis] ^= index[other] % n; break;
        default: index[axis] = index[other], index[other] = own; break;
        }
        t->offsets[flat] = look_up(&old, index);
    }
    return true;
}

static void compare(lk_layout layout, lk_place place, const table *t, lk_index index)
{
    if ((place.valid ? place.offset : -1) != look_up(t, index.at)) {
        char text[512];
        lk_layout_print(layout, text, sizeof text);
        fail_msg("%s at (%d, %d, %d, ...)", text, index.at[0], index.at[1], index.at[2]);
    }
}

static lk_layout random_base(table *t)
{
    lk_index lengths = {{0}};
    lk_strides strides = {{0}};
    *t = (table){.rank = (int)pick(1, 3)};
    for (int i = 0; i < t->rank; i++) {
        lengths.at[i] = t->lengths[i] = (int)pick(1, 8);
        strides.at[i] = pick(0, 1000) << (pick(0, 3) ? 0 : 30);
    }
    for (int flat = 0; flat < elements_of(t); flat++) {
        int index[8];
        unravel(t, flat, index);
        for (int i = 0; i < t->rank; i++)
            t->offsets[flat] += index[i] * strides.at[i];
    }
    return lk_layout_strided(t->rank, lengths, strides);
}

TEST(layouts_and_cursors_equal_naive_tables)
{
    static table t;
    int used[KINDS] = {0};
    for (int trial = 0; trial < 3000; trial++) {
        lk_layout layout = random_base(&t);
        for (int left = (int)pick(0, LK_MAX_TRANSFORMS); left > 0; left--) {
            int kind = (int)pick(0, KINDS - 1);
            used[kind] += transform(kind, &layout, &t);
        }
        assert_null(lk_layout_error(layout));
        assert_int_equal(layout.rank, t.rank);
        assert_memory_equal(layout.lengths.at, t.lengths, (size_t)t.rank * sizeof(int));
        lk_index index = {{0}};
        lk_cursor cursor = lk_cursor_at(layout, index);
        for (int move = 0; move < 40; move++) {
            lk_index delta = {{0}};
            for (int i = 0; i < t.rank; i++) {
                delta.at[i] =
                    (int)(pick(0, 9) ? pick(0, t.lengths[i] - 1) : pick(-9, t.lengths[i] + 9)) -
                    index.at[i];
                index.at[i] += delta.at[i];
            }
            lk_cursor_move(&cursor, layout, lk_step_of(layout, delta));
            compare(layout, lk_layout_at(layout, index), &t, index);
            compare(layout, cursor.place, &t, index);
        }
    }
    for (int kind = 0; kind < KINDS; kind++)
        assert_true(used[kind] > 100);
}

TEST(spans_pass_32_bits)
{
    lk_layout layout = lk_layout_packed(2, LK_INDEX(65537, 65537));
    assert_int_equal(lk_layout_span(layout), 4295098369);
    assert_int_equal(lk_layout_at(layout, LK_INDEX(65536, 65536)).offset, 4295098368);
    assert_int_equal(lk_layout_span(lk_layout_packed(2, LK_INDEX(0, 5))), 0);
}

TEST(a_transform_that_does_not_fit_is_an_error)
{
    lk_layout good = lk_layout_packed(2, LK_INDEX(4, 6)), deep = good;
    for (int i = 0; i <= LK_MAX_TRANSFORMS; i++)
        deep = lk_layout_pad(deep, 0, 0, 1);
    const lk_layout bad[] = {
        deep,
        lk_layout_merge(good, 1),
        lk_layout_unmerge(good, 1, 4),
        lk_layout_slice(good, 0, 2, 5),
        lk_layout_xor(good, 1, 0),
        lk_layout_freeze(good, 0, 4),
        lk_layout_embed(good, 1, 3, 2, 3, 1),
        lk_layout_pad(lk_layout_swap(good, 0, 2), 0, 1, 1),
        lk_layout_merge(lk_layout_packed(2, LK_INDEX(65537, 65537)), 0),
        lk_layout_packed(1, LK_INDEX(-1)),
        lk_layout_packed(3, LK_INDEX(INT32_MAX, INT32_MAX, INT32_MAX)),
        lk_layout_insert(lk_layout_packed(6, LK_INDEX(1, 1, 1, 1, 1, 1)), 0, 1)};
    for (int i = 0; i < COUNT(bad); i++) {
        assert_non_null(lk_layout_error(bad[i]));
        assert_false(lk_layout_at(bad[i], LK_INDEX(0)).valid);
    }
}

TEST(a_snake_visits_each_index_by_unit_steps)
{
    bool seen[3][4][5] = {0};
    lk_index previous = LK_INDEX(0, 0, -1);
    for (int step = 0; step < 60; step++) {
        lk_index at = lk_snake_index(3, LK_INDEX(3, 4, 5), step);
        assert_int_equal(abs(at.at[0] - previous.at[0]) + abs(at.at[1] - previous.at[1]) +
                             abs(at.at[2] - previous.at[2]),
                         1);
        assert_false(seen[at.at[0]][at.at[1]][at.at[2]]);
        seen[at.at[0]][at.at[1]][at.at[2]] = true;
        previous = at;
    }
}

TEST(block_orders_and_distributions_cover_everything_once)
{
    for (int trial = 0; trial < 300; trial++) {
        int rows = (int)pick(1, 24), columns = (int)pick(1, 24), seen[24 * 3][24 * 4] = {0},
            band = (int)pick(1, 9);
        for (uint32_t block = 0, blocks = (uint32_t)(rows * columns); block < blocks; block++) {
            uint32_t order = lk_chiplet_order(block, blocks, 8);
            assert_true(block < 8 || order == lk_chiplet_order(block - 8, blocks, 8) + 1);
            lk_point tile = lk_grouped_tile(order, rows, columns, band);
            assert_true(tile.row < rows && tile.column < columns &&
                        tile.row / band == (int)order / (band * columns));
            assert_int_equal(seen[tile.row][tile.column]++, 0);
        }
        int height = (int)pick(1, 3), threads = (int)pick(1, 64), covered = 0;
        lk_distribution spread =
            lk_distribute_cells(threads, rows * height, columns * 4, height, pick(0, 1));
        memset(seen, 0, sizeof seen);
        for (int i = 0; i < threads * height * (int)lk_ceil_div(rows * columns, threads); i++) {
            lk_point at = lk_distribution_at(spread, 4, i % threads, i / threads);
            covered += at.row < spread.rows && at.column < spread.columns && at.column % 4 == 0 &&
                       !seen[at.row][at.column]++;
        }
        assert_int_equal(covered, rows * height * columns);
    }
}

TEST(layouts_print_and_draw)
{
    lk_layout layout =
        lk_layout_pad(lk_layout_strided(2, LK_INDEX(4, 7), LK_STRIDES(33, 1)), 1, 0, 1);
    char text[128], *svg;
    size_t bytes;
    lk_layout_print(lk_layout_merge(layout, 0), text, sizeof text);
    assert_string_equal(text, "(4, 7):(33, 1) pad(axis 1, 0 before) merge(axes 0 and 1) = (32)");
    FILE *file = open_memstream(&svg, &bytes);
    OK(lk_layout_draw(file, layout, 4, lk_distribute(8, 4, 8), 2, "gfx942"));
    const char *cell = strstr(svg, "<title>(3, 5) at 104</title>");
    assert_non_null(cell);
    assert_true(strstr(cell, ">b8<") < strstr(cell, "</g>") &&
                strstr(cell, ">t6<") < strstr(cell, "</g>"));
    assert_contains(svg, "(0, 7) is invalid");
    OK(lk_tile_draw(file, lk_tile_swizzled(8, 32, 4, 0x421), 4, lk_distribute(64, 8, 32), 4,
                    "gfx950"));
    assert_contains(svg, "(3, 0) at 108");
    FAILS(lk_layout_draw(file, lk_layout_merge(layout, 0), 4, lk_distribute(8, 4, 8), 2, "gfx942"),
          LK_ERROR_INVALID_ARGUMENT, "2 axes");
    FAILS(lk_layout_draw(file, layout, 4, lk_distribute(8, 4, 8), 3, "gfx942"),
          LK_ERROR_INVALID_ARGUMENT, "cannot share");
    fclose(file);
    free(svg);
}

UNIT_TESTS(T(layouts_and_cursors_equal_naive_tables), T(spans_pass_32_bits),
           T(a_transform_that_does_not_fit_is_an_error), T(a_snake_visits_each_index_by_unit_steps),
           T(block_orders_and_distributions_cover_everything_once), T(layouts_print_and_draw))
