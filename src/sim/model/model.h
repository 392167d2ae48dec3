/* What the rest of the simulator asks of the timing model. */
#ifndef SIM_MODEL_MODEL_H
#define SIM_MODEL_MODEL_H

#include "sim/kernels.h"

lk_status lki_open_model(lk_device *device);
void lki_close_model(lk_device *device);
/* Times the launch if the device is set to, and says whether it is also to run. */
lk_status lki_model_launch(const sim_launch *launch, bool *runs);
/* Before a module is freed, since the estimates of its kernels name their lines. */
void lki_outlive_module(lk_device *device, const sim_module *module);

#endif
