/* How a HIP call begins, fails and ends. One lock serves them all, and the work that a call queues
 * is done before it returns. */
#ifndef EXEC_CALL_H
#define EXEC_CALL_H

#include "emu/emu.h"
#include "exec/abi.h"

#define EXPORTED __attribute__((visibility("default")))
#define HIP_API EXPORTED hip_error

typedef struct exec_state {
    lk_device *device;
    const lki_arch *arch;
    bool checks;
    int major_version; /* of the HIP that the program was linked against */
    hip_error fault;   /* of a kernel that was stopped; all work fails until the device is reset */
    const char *call;  /* the name of the outermost call */
} exec_state;

extern exec_state the;

/* Takes the lock, and opens the device at the first call. */
hip_error enter(const char *call);
/* Takes the lock alone. */
hip_error enter_quietly(void);
void leave(const hip_error *entered);
#define ENTER()                                                          \
    __attribute__((cleanup(leave))) hip_error entered = enter(__func__); \
    PASS(entered)
#define LOCK() __attribute__((cleanup(leave))) hip_error entered = enter_quietly()

/* Every failure goes through one of these, which keep it for hipGetLastError. The second also
 * prints a cause that the code alone would not tell. */
hip_error fail(hip_error error);
__attribute__((format(printf, 2, 3))) hip_error explain(hip_error error, const char *format, ...);
/* A finding has been reported by then, and is no failure of the call. */
hip_error error_of(lk_status status);

#define PASS(call)                 \
    do {                           \
        hip_error passed = (call); \
        if (passed != hipSuccess)  \
            return passed;         \
    } while (0)
#define DEMAND(condition, error) \
    do {                         \
        if (!(condition))        \
            return fail(error);  \
    } while (0)
#define VALID(condition) DEMAND(condition, hipErrorInvalidValue)

/* The live handles, so that a stale one is refused and not followed. */
typedef enum handle_kind {
    STREAM = 1,
    EVENT,
    MODULE,
    FUNCTION,
    GRAPH,
    RUNNABLE_GRAPH,
    NODE
} handle_kind;
/* Zeroed memory, or NULL if there is none. */
void *new_handle(handle_kind kind, size_t bytes);
bool is_handle(handle_kind kind, const void *handle);
void free_handle(void *handle);

#endif
