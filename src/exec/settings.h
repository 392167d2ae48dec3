/* What `lanekit exec` tells the stand-in, through the program's environment. */
#ifndef EXEC_SETTINGS_H
#define EXEC_SETTINGS_H

#define EXEC_DEVICE_VARIABLE "LKI_EXEC_DEVICE"
#define EXEC_DEFAULT_DEVICE "sim:gfx942"
/* Turns checking on, and names a file that gets a byte for each finding. */
#define EXEC_FINDINGS_VARIABLE "LKI_EXEC_FINDINGS"

#endif
