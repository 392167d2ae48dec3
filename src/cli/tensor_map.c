/* lanekit tensor-map: verifies a map's text, and prints its canonical form. */
#include "cli/commands.h"

#include <lanekit/tensor_map.h>

#include <stdio.h>
#include <string.h>

outcome tensor_map_command(const options *given)
{
    STEP(allow_only(given, NULL, NULL, "tensor-map"));
    /* The shell may have split it. One byte over the limit is enough to be refused. */
    char text[LK_MAX_MAP_TEXT + 2] = "";
    for (int i = 1; i < given->word_count; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s", i > 1 ? " " : "",
                 given->words[i]);
    lk_tensor_map map;
    CALL(lk_tensor_map_parse(text, &map));
    CALL(lk_tensor_map_print(&map, text, sizeof text));
    puts(text);
    return DONE;
}
