/* For operand.h: where the elements of a matrix lie, and the copy of a ragged step. */

LK_STATIC_ASSERT(OPERAND_PACKING == 1 || OPERAND_TRANSPOSED == 0,
                 "a packed B needs LK_GEMM_TRANSPOSE_B 1");

enum { OPERAND(vectors) = OPERAND_ROWS * LK_GEMM_K / GEMM_WIDTH / LK_GEMM_THREADS };
/* A run of k that a thread has transposed stays within one of the swizzle's chunks of 16 bytes. */
enum { OPERAND(run) = GEMM_COMMON_POWER(OPERAND(vectors), GEMM_WIDTH) };
typedef LK_STATIC_BUFFER(OPERAND_ELEMENT, GEMM_WIDTH) OPERAND(vector);
#ifdef OPERAND_LOAD
typedef LK_STATIC_BUFFER(OPERAND_TYPE, GEMM_WIDTH / OPERAND_PACKING) OPERAND(stored);
#else
typedef OPERAND(vector) OPERAND(stored);
#endif

LK_DEVICE bool OPERAND(is_transposed)(gemm_panel panel)
{
    return OPERAND_TRANSPOSED == LK_GEMM_EITHER ? panel.is_transposed : OPERAND_TRANSPOSED;
}

/* Counts stored elements from the panel's start. */
LK_DEVICE int64_t OPERAND(offset)(gemm_panel panel, int row, int k)
{
    return OPERAND(is_transposed)(panel) ? k * panel.pitch + row
                                         : row * panel.pitch + (int)((unsigned)k / OPERAND_PACKING);
}

/* The row in memory, counted from the panel's start, of a row in LDS. */
LK_DEVICE lk_place OPERAND(source_row)(lk_gemm_arguments args, gemm_panel panel, int lds_row)
{
    (void)args;
    int row = OPERAND_ROW(lds_row);
    lk_place source = {row, row < panel.rows};
#ifdef OPERAND_GATHER
    int64_t gathered = source.valid ? (int64_t)OPERAND_GATHER((panel.first_row + row)) : -1;
    source.valid = gathered >= 0 && gathered < args.a_rows;
    source.offset = source.valid ? gathered : 0;
#endif
    return source;
}

/* `first` and `pitch` count elements. */
LK_DEVICE void OPERAND(locate)(gemm_panel *panel, lk_gemm_arguments args, const void *matrix,
                               int64_t first, int64_t pitch)
{
    (void)args;
#ifdef OPERAND_GATHER
    int first_row = 0, last_row = lk_max((int)args.a_rows - 1, 0);
#else
    int first_row = panel->first_row, last_row = panel->rows - 1;
#endif
    panel->pitch = pitch / OPERAND_PACKING;
    const OPERAND_TYPE *start = (const OPERAND_TYPE *)matrix + first / OPERAND_PACKING +
                                OPERAND(offset)(*panel, first_row, panel->first_k);
    /* Each step binds a window of its own, which reaches from the first row to the last. */
    int64_t window = OPERAND(offset)(*panel, last_row, LK_GEMM_K - 1) + 1;
    int alignment = lk_min((int)sizeof(OPERAND(stored)), LK_LOOSE_ALIGNMENT);
    /* Each term is zero where it is no obstacle. Comparisons would each become a branch. */
    uint32_t addresses =
        (uint32_t)(uintptr_t)start | (uint32_t)panel->pitch * (uint32_t)sizeof(OPERAND_TYPE);
    panel->obstacles = addresses % (uint32_t)alignment |
                       (uint32_t)(OPERAND(is_transposed)(*panel) ? panel->rows : 0) % GEMM_WIDTH |
                       (uint32_t)((uint64_t)window >> 32) |
                       (uint32_t)window / (GEMM_OUTSIDE / (uint32_t)sizeof(OPERAND_TYPE));
    panel->start = start;
#ifdef OPERAND_GATHER
    window = args.a_rows > 0 ? window : 0;
#endif
    panel->window = (int)window;
}

LK_DEVICE const OPERAND_TYPE *OPERAND(step_start)(gemm_panel panel, int k)
{
    return (const OPERAND_TYPE *)panel.start + OPERAND(offset)(panel, 0, lk_max(k, 0));
}

LK_DEVICE int OPERAND(step_window)(gemm_panel panel, int k)
{
    return k < 0 ? 0 : panel.window & (GEMM_MAX_WINDOW_BYTES / (int)sizeof(OPERAND_TYPE));
}

/* A short step's window ends with its last element. */
LK_DEVICE void OPERAND(shorten_window)(gemm_panel *panel, int depth)
{
    panel->window = lk_max(panel->window - (int)OPERAND(offset)(*panel, 0, LK_GEMM_K - depth), 0);
}

/* The row and k in LDS where a thread's vector starts. For a transposed operand, a thread loads
 * consecutive k and transposes them in registers. */
LK_DEVICE lk_point OPERAND(vector_at)(gemm_panel panel, int thread, int vector)
{
    if (!OPERAND(is_transposed)(panel))
        return lk_distribution_at(lk_distribute(LK_GEMM_THREADS, OPERAND_ROWS, LK_GEMM_K),
                                  GEMM_WIDTH, thread, vector);
    /* A wave takes whole cache lines across the rows, and as many runs of k as that leaves. Runs of
     * under 8 bytes would then crowd into a few of LDS's banks, so their waves share each line. */
    enum {
        LINE = OPERAND(run) * sizeof(OPERAND_TYPE) < 8 ? 1 : 128 / sizeof(OPERAND(stored)),
        ACROSS = GEMM_COMMON_POWER(OPERAND_ROWS / GEMM_WIDTH, LINE),
        RUNS = LK_GEMM_K / OPERAND(run),
        DOWN = GEMM_COMMON_POWER(RUNS, ACROSS < LK_WAVE_SIZE ? LK_WAVE_SIZE / ACROSS : 1),
    };
    unsigned cell =
        (unsigned)thread % LK_GEMM_THREADS + (unsigned)vector / OPERAND(run) * LK_GEMM_THREADS;
    unsigned across = cell / DOWN % ACROSS + cell / (RUNS * ACROSS) * ACROSS;
    unsigned run = cell % DOWN + cell / (DOWN * ACROSS) % (RUNS / DOWN) * DOWN;
    lk_point at = {(int)across * GEMM_WIDTH,
                   (int)(run * OPERAND(run) + (unsigned)vector % OPERAND(run))};
    return at;
}

/* Converts the first `count` elements of the vector at this row of the tile, and clears the rest.
 */
LK_DEVICE OPERAND(vector) OPERAND(convert)(lk_gemm_arguments args, gemm_panel panel,
                                           OPERAND(stored) stored, int row, int k, int count)
{
    (void)args, (void)panel, (void)row, (void)k, (void)count;
#ifdef OPERAND_LOAD
    /* With its start known to be aligned, a vector's elements can share one scale. */
    bool along_rows = OPERAND(is_transposed)(panel);
    row = (panel.first_row + row) & (along_rows ? -GEMM_WIDTH : -1) & INT32_MAX;
    k = (panel.first_k + k) & (along_rows ? -1 : -GEMM_WIDTH) & INT32_MAX;
    (void)row, (void)k; /* A hook need not use them. */
    OPERAND(vector) values;
    LK_CLEAR(values);
    LK_STATIC_FOR (i, GEMM_WIDTH)
        if (i < count)
            LK_AT(values, i) =
                LK_CONVERT(OPERAND_ELEMENT,
                           OPERAND_LOAD(LK_AT(stored, i / OPERAND_PACKING),
                                        (along_rows ? row | i : row), (along_rows ? k : k | i)));
    return values;
#else
    return stored;
#endif
}

/* If this loop were unrolled, its addresses would take the main loop's registers. */
LK_DEVICE void OPERAND(copy_ragged)(char *lds, lk_gemm_arguments args, gemm_panel panel, int k)
{
    OPERAND(shared) shared = OPERAND(bind_lds)(lds);
    lk_tile tile = OPERAND(lds_tile)();
    LK_NO_UNROLL
    for (int v = 0; v < OPERAND(vectors); v++) {
        lk_point at =
            OPERAND(vector_at)(panel, lk_from_here(lk_thread_id()) & (LK_MAX_BLOCK_THREADS - 1), v);
        lk_place source = OPERAND(source_row)(args, panel, at.row);
        int row = (int)source.offset, left = panel.depth - k - at.column;
        int count = !source.valid || left <= 0      ? 0
                    : OPERAND(is_transposed)(panel) ? panel.rows - row
                                                    : left;
        OPERAND(stored) stored;
        lk_load_from(&stored,
                     (const OPERAND_TYPE *)panel.start +
                         (count > 0 ? OPERAND(offset)(panel, row, k + at.column) : 0),
                     count / OPERAND_PACKING);
        OPERAND(vector)
        values = OPERAND(convert)(args, panel, stored, OPERAND_ROW(at.row), k + at.column, count);
        if (OPERAND(is_transposed)(panel)) {
            LK_STATIC_FOR (i, OPERAND_TRANSPOSED ? GEMM_WIDTH : 0)
                lk_set(shared, lk_tile_offset(tile, at.row + i, at.column), LK_AT(values, i));
        } else {
            lk_store_fast(shared, lk_tile_offset(tile, at.row, at.column), 0, &values);
        }
    }
}
