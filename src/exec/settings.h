/* What `lanekit exec` tells the stand-in, through the program's environment. */
#ifndef EXEC_SETTINGS_H
#define EXEC_SETTINGS_H

#define EXEC_DEVICE_VARIABLE "LKI_EXEC_DEVICE"
#define EXEC_DEFAULT_DEVICE "sim:gfx942"
/* Turns checking on, and names a file that gets a byte for each finding. */
#define EXEC_FINDINGS_VARIABLE "LKI_EXEC_FINDINGS"
/* Turns the model on. It has the mode and then the arguments of lk_model_part, with spaces between.
 */
#define EXEC_MODEL_VARIABLE "LKI_EXEC_MODEL"
/* Names a file for the model's timelines. */
#define EXEC_TRACE_VARIABLE "LKI_EXEC_TRACE"

#endif
