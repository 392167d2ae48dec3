/* One job, and all that is timed doing it: instances of the library's, and peers. */
#ifndef CLI_BENCH_CONTEST_H
#define CLI_BENCH_CONTEST_H

#include "cli/bench/peers.h"
#include "cli/bench/rotation.h"
#include "cli/bench/samples.h"

#include <lanekit/emulator.h>
#include <lanekit/model.h>

typedef enum contender_kind {
    BY_LIBRARY,
    BY_VENDOR,
    BY_DEVICE_COPY, /* moves as many bytes as the job reads and writes, and computes nothing */
} contender_kind;

typedef enum standing { PLANNED, VALID, INVALID, FAILED } standing;

typedef struct contender {
    char name[NAME_BYTES];
    contender_kind kind;
    const char *instance;      /* of the library's; NULL for its own choice */
    const peer_module *module; /* of a vendor's */
    bool opened;
    const char *kernel; /* the instance that runs, or a peer's version */
    standing standing;
    double tolerance_used;
    samples times;
    lk_profile_line counts; /* over all lines, under --profile */
    lk_estimate estimate;   /* over all kernels, under --model; its limit is the main kernel's */
    char main_kernel[NAME_BYTES];
} contender;

typedef struct contest {
    job call;
    peer_problem problem;
    contender *contenders;
    int count;
    rotation tensors, copied;
    lk_event *start, *stop;
} contest;

static inline bool is_modelled(const contest *all)
{
    return value_of(all->call.options, &model_option) != NULL;
}

/* The bytes of the job's inputs and output: the least that memory must move. */
size_t bytes_moved(const job *call);

/* Lists the contenders that --instance and --peers ask for, once the job is planned. */
outcome enter_contenders(contest *all);
/* Puts the generated inputs on the device. */
outcome prepare_contest(contest *all);
outcome rotate_contest(contest *all, size_t cache_bytes);
/* Makes that many launches between two events, and gives the time of each. */
outcome time_launches(contest *all, contender *who, int launches, double *seconds);
void free_contest(contest *all);

#endif
