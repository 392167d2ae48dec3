/* The code objects that a simulated device has loaded, and their kernels. */
#ifndef SIM_KERNELS_H
#define SIM_KERNELS_H

#include "sim/wave.h"

#include <lanekit/target/print_log.h>

/* What checked launches have learnt of an instruction. Those of one device run one at a time. */
typedef struct instruction_notes {
    uint64_t clean_path; /* one more than the path by which it last lacked no wait state */
    char *rejection;     /* by LLVM's assembler, or NULL */
    bool was_reached;
} instruction_notes;

typedef struct sim_module {
    struct sim_module *next;
    code_object object;
    struct sim_kernel *kernels;
    lki_log *log;             /* NULL if its kernels neither print nor assert */
    pthread_mutex_t log_lock; /* is held through a launch that has a log */
    int file;                 /* a copy for addr2line, or -1; guarded by the device's report_lock */
} sim_module;

typedef struct sim_kernel {
    struct sim_kernel *next;
    sim_module *module;
    char *name;
    sim_program program;
    instruction_notes *notes; /* NULL until a launch is checked */
} sim_kernel;

typedef struct sim_device {
    emu_device common;    /* first, so that a pointer to it is ours */
    pthread_mutex_t lock; /* guards the modules and their kernels */
    sim_module *modules;
    struct device_model *model;
} sim_device;

/* These three are for a module that its caller owns. A kernel is decoded when it is first found. */
lk_status lki_load_sim_module(const unsigned char *file, size_t limit, const lki_arch *arch,
                              sim_module **module);
lk_status lki_find_sim_kernel(sim_module *module, const lki_arch *arch, const char *name,
                              sim_kernel **found);
void lki_free_sim_module(sim_module *module);

/* The device owns the modules of the kernels that lanekit built. */
lk_status lki_find_embedded_kernel(lk_device *device, const lki_launch *request,
                                   sim_kernel **kernel);
lk_status lki_prepare_to_check(lk_device *device, sim_kernel *kernel);
/* Frees a module that has run on the device, and all that refers to it there. */
void lki_retire_sim_module(lk_device *device, sim_module *module);
void lki_unload_sim_code(lk_device *device, const unsigned char *code);
void lki_unload_sim_kernels(lk_device *device);

/* check/encodings.c */
lk_status lki_make_notes(sim_kernel *kernel);
void lki_free_notes(sim_kernel *kernel);

/* check/unset_memory.c: before a module is freed, since reports of unset bytes name its kernels. */
void lki_forget_origins(lk_device *device, const sim_module *module);

/* launch.c */
lk_status lki_sim_launch(lk_stream *stream, const lki_launch *request);
/* `variables` stands for the image of the kernel's module. */
lk_status lki_run_sim_kernel(lk_stream *stream, const lki_launch *request, sim_kernel *kernel,
                             lki_allocation *variables, sim_host *host);
/* Fills in as much of a launch as a report needs. */
void lki_describe_sim_launch(sim_launch *launch, lk_device *device, const lki_launch *request,
                             sim_kernel *kernel);

/* block.c */
extern const emu_engine lki_sim_engine;

/* reports.c */
bool lki_find_sim_image(const emu_launch *launch, code_image *found);
void lki_name_instruction(const emu_launch *launch, const code_image *image, const void *code,
                          char *text, size_t capacity);
void lki_report_stuck_wave(emu_block *common);
void lki_empty_log(sim_launch *launch);

#endif
