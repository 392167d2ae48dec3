#include "cli/bench/contest.h"

#include "cli/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Above this many operations a byte, a copy says nothing of how fast a job could be. */
enum { MOST_FLOPS_PER_COPIED_BYTE = 16 };

size_t bytes_moved(const job *call)
{
    size_t bytes = bytes_of(&call->output);
    for (int i = 0; i < MAX_INPUTS; i++)
        bytes += call->inputs[i].name ? bytes_of(&call->inputs[i]) : 0;
    return bytes;
}

static const char *instance_at(const job *call, int index)
{
    return call->operation->instance_at ? call->operation->instance_at(call, index) : NULL;
}

/* What --instance and --peers ask for, and the names that they could have asked for. */
typedef struct entry_form {
    const char *wanted;
    bool peers;
    char known[2048];
} entry_form;

static void offer(contest *all, entry_form *form, const char *name, contender who)
{
    size_t used = strlen(form->known);
    snprintf(form->known + used, sizeof form->known - used, ", %s", name);
    if (strcasecmp(form->wanted, name) != 0 &&
        !(who.kind == BY_LIBRARY ? strcasecmp(form->wanted, "all") == 0 : form->peers))
        return;
    snprintf(who.name, sizeof who.name, "%s", name);
    all->contenders[all->count++] = who;
}

/* An instance's former name is not listed, but the library still knows it. */
static void offer_alias(contest *all, entry_form *form)
{
    job named = all->call;
    named.instance = form->wanted;
    const char *kernel = named.operation->chosen_instance(&named);
    if (kernel)
        offer(all, form, form->wanted, (contender){.instance = kernel, .kernel = kernel});
}

static void offer_peers(contest *all, entry_form *form)
{
    const job *call = &all->call;
    peer found[MAX_PEERS];
    if (call->operation->describe_for_peers)
        all->problem = call->operation->describe_for_peers(call);
    int count = find_peers(lk_device_describe(call->device), &all->problem, found);
    for (const peer *each = found; each < found + count; each++)
        offer(all, form, each->name,
              (contender){
                  .kind = BY_VENDOR, .module = each->module, .kernel = each->module->version});
    size_t bytes = bytes_moved(call);
    if (bytes >= 2 && call->flops <= MOST_FLOPS_PER_COPIED_BYTE * (double)bytes)
        offer(all, form, "peer:copy", (contender){.kind = BY_DEVICE_COPY});
}

outcome enter_contenders(contest *all)
{
    job *call = &all->call;
    const char *wanted = value_of(call->options, &instance_option);
    entry_form form = {wanted ? wanted : "default", value_of(call->options, &peers_option), "all"};
    int instances = 0;
    while (instance_at(call, instances))
        instances++;
    all->contenders = calloc((size_t)instances + MAX_PEERS + 2, sizeof *all->contenders);
    if (!all->contenders)
        return REFUSE("no memory for the samples");

    const char *chosen = NULL;
    if (call->operation->chosen_instance && !(chosen = call->operation->chosen_instance(call)))
        return REFUSE("%s", lk_last_error());
    offer(all, &form, "default", (contender){.kernel = chosen});
    for (int i = 0; i < instances; i++) {
        const char *name = instance_at(call, i);
        offer(all, &form, name, (contender){.instance = name, .kernel = name});
    }
    if (all->count == 0 && chosen)
        offer_alias(all, &form);
    bool found = all->count > 0;
    if ((form.peers || !found) && !is_modelled(all)) /* No peer is a kernel that it could model. */
        offer_peers(all, &form);
    for (int i = 0; i < all->count; i++)
        found |= strcasecmp(all->contenders[i].name, form.wanted) == 0;
    return found ? DONE
                 : REFUSE("--instance: '%s' cannot run this %s; the choices are %s", form.wanted,
                          call->operation->name, form.known);
}

static bool has_copy(const contest *all)
{
    return all->contenders[all->count - 1].kind == BY_DEVICE_COPY;
}

outcome prepare_contest(contest *all)
{
    job *call = &all->call;
    STEP(place_on_device(call, 0, 0));
    for (int i = 0; i < MAX_TENSORS; i++) {
        const tensor *host = i == OUTPUT_TENSOR ? &call->output : &call->inputs[i];
        all->tensors.bytes[i] = host->name ? bytes_of(host) : 0;
        all->tensors.originals.at[i] =
            i == OUTPUT_TENSOR ? call->device_output : call->device_inputs[i];
    }
    for (int i = 0; i < MAX_TENSORS && has_copy(all); i += OUTPUT_TENSOR) {
        all->copied.bytes[i] = bytes_moved(call) / 2;
        CALL(lk_malloc(call->device, all->copied.bytes[i], LK_ALIGN_DEFAULT,
                       &all->copied.originals.at[i]));
    }
    CALL(lk_event_create(call->device, &all->start));
    return outcome_of(lk_event_create(call->device, &all->stop));
}

outcome rotate_contest(contest *all, size_t cache_bytes)
{
    STEP(start_rotation(&all->tensors, all->call.device, cache_bytes));
    return start_rotation(&all->copied, all->call.device, cache_bytes);
}

static outcome launch_vendor(const contest *all, contender *who, const tensor_set *tensors)
{
    const char *failure = NULL;
    if (!who->opened) {
        const char *ordinal = strchr(lk_device_describe(all->call.device)->name, ':') + 1;
        failure = who->module->open((int)strtol(ordinal, NULL, 10));
        who->opened = !failure;
    }
    if (!failure)
        failure = who->module->launch(&all->problem, tensors->at[OUTPUT_TENSOR], tensors->at[0],
                                      tensors->at[1]);
    if (failure)
        complain("%s: %s", who->name, failure);
    return failure ? WRONG : DONE;
}

static outcome launch(contest *all, contender *who, job *turn)
{
    tensor_set tensors = next_tensors(who->kind == BY_DEVICE_COPY ? &all->copied : &all->tensors);
    if (who->kind == BY_VENDOR)
        return launch_vendor(all, who, &tensors);
    if (who->kind == BY_DEVICE_COPY)
        return outcome_of(lk_memcpy(lk_default_stream(turn->device), tensors.at[OUTPUT_TENSOR],
                                    tensors.at[0], all->copied.bytes[0]));
    memcpy((void *)turn->device_inputs, (void *)tensors.at, sizeof turn->device_inputs);
    turn->device_output = tensors.at[OUTPUT_TENSOR];
    return launch_job(turn);
}

outcome time_launches(contest *all, contender *who, int launches, double *seconds)
{
    job turn = all->call;
    turn.instance = who->instance;
    lk_stream *stream = lk_default_stream(turn.device);
    /* One launch more goes first, so that the clock does not start on an idle GPU. */
    if (launches > 1)
        STEP(launch(all, who, &turn));
    CALL(lk_event_record(all->start, stream));
    for (int i = 0; i < launches; i++)
        STEP(launch(all, who, &turn));
    CALL(lk_event_record(all->stop, stream));
    CALL(lk_event_seconds(all->start, all->stop, seconds));
    *seconds /= launches;
    return DONE;
}

void free_contest(contest *all)
{
    for (int i = 0; i < all->count; i++)
        if (all->contenders[i].opened)
            all->contenders[i].module->close();
    free(all->contenders);
    lk_event_destroy(all->start);
    lk_event_destroy(all->stop);
    end_rotation(&all->tensors);
    end_rotation(&all->copied);
    for (int i = 0; i < MAX_TENSORS; i++)
        if (all->copied.originals.at[i])
            lk_free(all->call.device, all->copied.originals.at[i]);
    free_job(&all->call);
}
