/* The steps of a job that the commands share. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "cli/rooms.h"

#define DEVICE_OPTIONS &device_option, &check_option, &profile_option

/* Opens the device of --device, with --check and --profile as given. */
outcome open_device(const options *given, lk_device **device);
void print_profile(lk_device *device);
/* Prints the profile, if one was asked for, and closes the device. */
void close_device(const options *given, lk_device *device);

/* The value of the option for that optional input, or NULL. */
const char *optional_input(const job *call, int index);
/* Once the inputs have their types and shapes. */
outcome plan_job(job *call);
/* The plan for --shape and --dtype, with no data yet. It leaves the job's instance alone. */
outcome plan_shape(job *call);
/* Seeded data for the planned inputs. */
outcome fill_inputs(job *call);
/* Both of those, with the instance of --instance. */
outcome generate_inputs(job *call);
/* Puts the inputs on the device, and makes room for the output, each `skew` elements past an
 * aligned address. The output has `guard` bytes before and after it. */
outcome place_on_device(job *call, int skew, size_t guard);
/* The same for the timing model, which gets no inputs but those of make_indices. */
outcome place_for_model(job *call);
outcome launch_job(const job *call);
outcome fetch_output(job *call);
void free_job(job *call);

#endif
