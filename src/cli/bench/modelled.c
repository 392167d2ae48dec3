#include "cli/bench/modelled.h"

#include "cli/job.h"
#include "cli/output.h"

static void add_up_estimates(lk_device *device, contender *who)
{
    lk_estimate *total = &who->estimate;
    const lk_estimate *each, *main = NULL;
    *total = (lk_estimate){.calibrated = true, .limit = "launch"};
    for (int i = 0; (each = lk_estimate_at(device, i)); i++) {
        main = !main || each->seconds > main->seconds ? each : main;
        total->seconds += each->seconds;
        total->cycles += each->cycles;
        total->blocks = each->blocks > total->blocks ? each->blocks : total->blocks;
        total->calibrated &= each->calibrated;
    }
    if (!main)
        return;
    total->limit = main->limit;
    /* An instance stays the main kernel beside a helper that takes longer, so it can be tuned. */
    snprintf(who->main_kernel, sizeof who->main_kernel, "%s", main->kernel);
    who->kernel = who->kernel ? who->kernel : who->main_kernel;
}

/* The first goes last, so that the device still has its estimates. */
outcome model_contest(contest *all)
{
    STEP(place_for_model(&all->call));
    all->tensors.copies = 1;
    for (contender *who = all->contenders + all->count; who-- > all->contenders;) {
        job turn = all->call;
        turn.instance = who->instance;
        CALL(lk_model_launches(turn.device, LK_MODEL_ONLY));
        STEP(launch_job(&turn));
        add_up_estimates(turn.device, who);
        who->standing = VALID;
        who->times.launches = 1;
        add_sample(&who->times, who->estimate.seconds);
    }
    return DONE;
}

outcome explain_first_contender(const contest *all, bool prints)
{
    const char *path = value_of(all->call.options, &trace_option);
    if (prints) {
        putchar('\n');
        CALL(lk_model_print(all->call.device, stdout));
    }
    if (!path)
        return DONE;
    output out;
    STEP(open_output(path, &out));
    outcome written = outcome_of(lk_model_write_trace(all->call.device, out.file));
    if (written == DONE)
        return close_output(&out);
    discard_output(&out);
    return written;
}
