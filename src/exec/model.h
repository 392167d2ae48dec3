/* `lanekit exec --model`, as the stand-in sees it. */
#ifndef EXEC_MODEL_H
#define EXEC_MODEL_H

#include <lanekit/runtime.h>

/* Turns the model on if the command has asked for it. It reports when the process exits. */
lk_status start_model(lk_device *device);

#endif
