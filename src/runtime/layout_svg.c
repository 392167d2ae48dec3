#include "runtime/arch.h"
#include "runtime/error.h"

#include <lanekit/drawing.h>

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { CELL = 34, MARGIN = 30, HEADER = 50 };

typedef struct picture {
    int rows, columns;
    const lk_layout *layout; /* or else */
    const lk_tile *tile;
    size_t element_bytes;
    const lki_arch *arch;
} picture;

static void draw_cell(FILE *svg, const picture *of, int row, int column, int thread)
{
    lk_place place = of->layout ? lk_layout_at(*of->layout, LK_INDEX(row, column))
                                : (lk_place){lk_tile_offset(*of->tile, row, column), true};
    int bank = (int)((uint64_t)place.offset * of->element_bytes / 4 % (uint64_t)of->arch->banks);
    fprintf(svg, "<g transform=\"translate(%d %d)\">", MARGIN + column * CELL, HEADER + row * CELL);
    if (place.valid)
        fprintf(svg,
                "<title>(%d, %d) at %" PRId64
                "</title><rect width=\"%d\" height=\"%d\" fill=\"hsl(%d,65%%,80%%)\"/>"
                "<text x=\"17\" y=\"28\">b%d</text>",
                row, column, place.offset, CELL - 1, CELL - 1, bank * 360 / of->arch->banks, bank);
    else
        fprintf(
            svg,
            "<title>(%d, %d) is invalid</title><rect width=\"%d\" height=\"%d\" fill=\"#ddd\"/>",
            row, column, CELL - 1, CELL - 1);
    if (thread >= 0)
        fprintf(svg, "<text x=\"17\" y=\"14\" font-weight=\"bold\">t%d</text>", thread);
    fputs("</g>\n", svg);
}

/* For each element, one more than the thread that holds it. */
static int *find_holders(const picture *of, lk_distribution spread, int width)
{
    int *holders = calloc((size_t)of->rows * (size_t)of->columns + 1, sizeof *holders);
    int vectors =
        (int)lk_ceil_div(spread.rows / spread.height * (spread.columns / width), spread.threads) *
        spread.height;
    for (int thread = 0; holders && thread < spread.threads; thread++)
        for (int vector = 0; vector < vectors; vector++) {
            lk_point at = lk_distribution_at(spread, width, thread, vector);
            bool inside = at.row < spread.rows && at.column < spread.columns && at.row < of->rows;
            for (int column = at.column;
                 inside && column < at.column + width && column < of->columns; column++)
                holders[at.row * of->columns + column] = thread + 1;
        }
    return holders;
}

static lk_status check(const picture *of, lk_distribution spread, int width)
{
    if (of->rows < 0 || of->columns < 0 || of->rows > LK_MAX_DRAWN_ELEMENTS ||
        of->columns > LK_MAX_DRAWN_ELEMENTS ||
        (int64_t)of->rows * of->columns > LK_MAX_DRAWN_ELEMENTS)
        return INVALID("cannot draw %d x %d elements: the limit is %d", of->rows, of->columns,
                       LK_MAX_DRAWN_ELEMENTS);
    if (width < 1 || spread.height < 1 || spread.threads < 1 ||
        spread.threads > LK_MAX_BLOCK_THREADS || spread.rows < 1 || spread.columns < 1 ||
        spread.rows % spread.height || spread.columns % width ||
        (int64_t)spread.rows * spread.columns > LK_MAX_DRAWN_ELEMENTS)
        return INVALID("%d threads cannot share %d x %d elements in cells of %d x %d",
                       spread.threads, spread.rows, spread.columns, spread.height, width);
    return LK_OK;
}

static lk_status draw(FILE *svg, picture of, lk_distribution spread, int width, const char *arch)
{
    REQUIRE(svg);
    REQUIRE(arch);
    of.arch = lki_arch_named(arch);
    if (!of.arch)
        return INVALID("unknown architecture '%.64s': lanekit has" LKI_ARCH_LIST, arch);
    TRY(check(&of, spread, width));
    int *holders = find_holders(&of, spread, width);
    if (!holders)
        return NO_HOST_MEMORY("a drawing");
    int across = MARGIN + of.columns * CELL;
    fprintf(svg,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "font-family=\"monospace\" "
            "font-size=\"10\" text-anchor=\"middle\">\n<rect width=\"100%%\" height=\"100%%\" "
            "fill=\"white\"/>\n"
            "<text x=\"4\" y=\"18\" font-size=\"12\" text-anchor=\"start\">%s: t is the thread "
            "(its lane is t mod %d), b the bank of %d</text>\n",
            across > 480 ? across : 480, HEADER + of.rows * CELL, of.arch->name, of.arch->wave_size,
            of.arch->banks);
    for (int column = 0; column < of.columns; column++)
        fprintf(svg, "<text x=\"%d\" y=\"%d\">%d</text>\n", MARGIN + column * CELL + CELL / 2,
                HEADER - 6, column);
    for (int row = 0; row < of.rows; row++) {
        fprintf(svg, "<text x=\"%d\" y=\"%d\">%d</text>\n", MARGIN / 2, HEADER + row * CELL + 21,
                row);
        for (int column = 0; column < of.columns; column++)
            draw_cell(svg, &of, row, column, holders[row * of.columns + column] - 1);
    }
    fputs("</svg>\n", svg);
    free(holders);
    return fflush(svg) == 0 && !ferror(svg)
               ? LK_OK
               : FAIL(LK_ERROR_DRIVER, "writing a drawing: %s", strerror(errno));
}

lk_status lk_layout_draw(FILE *svg, lk_layout layout, size_t element_bytes, lk_distribution spread,
                         int width, const char *arch)
{
    if (lk_layout_error(layout))
        return INVALID("cannot draw the layout: %s", lk_layout_error(layout));
    if (layout.rank != 2)
        return INVALID("a drawing has 2 axes, and this layout %d: merge or freeze the others",
                       layout.rank);
    return draw(
        svg,
        (picture){layout.lengths.at[0], layout.lengths.at[1], &layout, NULL, element_bytes, NULL},
        spread, width, arch);
}

lk_status lk_tile_draw(FILE *svg, lk_tile tile, size_t element_bytes, lk_distribution spread,
                       int width, const char *arch)
{
    return draw(svg, (picture){tile.rows, tile.columns, NULL, &tile, element_bytes, NULL}, spread,
                width, arch);
}
