#include "exec/model.h"

#include "exec/call.h"
#include "exec/settings.h"

#include <lanekit/model.h>

#include <stdlib.h>
#include <unistd.h>

static pid_t modelling_process;
static char trace_path[64];

lk_status start_model(lk_device *device)
{
    char *text = getenv(EXEC_MODEL_VARIABLE);
    const char *trace = getenv(EXEC_TRACE_VARIABLE);
    if (!text)
        return LK_OK;
    int numbers[4];
    for (int i = 0; i < 4; i++)
        numbers[i] = (int)strtol(text, &text, 10);
    modelling_process = getpid();
    snprintf(trace_path, sizeof trace_path, "%s", trace ? trace : "");
    TRY(lk_model_launches(device, (lk_model_mode)numbers[0]));
    return lk_model_part(device, numbers[1], numbers[2], numbers[3]);
}

/* A child that was forked has only a copy of its parent's estimates. */
__attribute__((destructor)) static void report(void)
{
    if (modelling_process != getpid() || !lk_estimate_at(the.device, 0))
        return;
    fflush(stdout);
    FILE *trace = *trace_path ? fopen(trace_path, "we") : NULL;
    if (lk_model_print(the.device, stderr) != LK_OK ||
        (trace && lk_model_write_trace(the.device, trace) != LK_OK))
        fprintf(stderr, "lanekit exec: %s\n", lk_last_error());
    if (trace)
        fclose(trace);
}
