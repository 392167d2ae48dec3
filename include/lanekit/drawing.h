/* Host functions that print and draw layouts. */
#ifndef LANEKIT_DRAWING_H
#define LANEKIT_DRAWING_H

#include <lanekit/layout.h>
#include <lanekit/status.h>
#include <lanekit/tile.h>

#include <stdio.h>

LKI_BEGIN_C

/* Writes the layout as text, such as "(4, 6):(6, 1) merge(axes 0 and 1) = (24)". It truncates and
 * returns as snprintf does. */
LK_API int lk_layout_print(lk_layout layout, char *text, size_t capacity);

#define LK_MAX_DRAWN_ELEMENTS 65536

/* These write an SVG of a two-dimensional layout or tile in LDS. Each element is labelled with the
 * thread that holds it under `spread`, in vectors of `width` elements. It is also labelled and
 * coloured by its LDS bank on `arch`. */
LK_API lk_status lk_layout_draw(FILE *svg, lk_layout layout, size_t element_bytes,
                                lk_distribution spread, int width, const char *arch);
LK_API lk_status lk_tile_draw(FILE *svg, lk_tile tile, size_t element_bytes, lk_distribution spread,
                              int width, const char *arch);

LKI_END_C

#endif
