#include "setting.h"

#include "runtime/arch.h"

#include <lanekit/target/variant.h>

void open_gpu(void)
{
    hip_thread.current_device = APPLICATIONS_DEVICE;
    const char *wanted = lki_arch_named(lk_device_at(WORKING_DEVICE)->arch)->build;
    for (const lki_build *build = mirror.builds; build->target; build++)
        if (build->code && strcmp(build->target, wanted) == 0) {
            OK(lk_device_open("hip:0", &device));
            return;
        }
    skip();
}

void close_cleanly(void)
{
    lk_device_close(device);
    assert_int_equal(hip_double.live_objects, 0);
    assert_int_equal(hip_thread.current_device, APPLICATIONS_DEVICE);
}

hipStreamCaptureMode reset_capture_mode(void)
{
    hipStreamCaptureMode mode = hipStreamCaptureModeGlobal;
    assert_int_equal(hipThreadExchangeStreamCaptureMode(&mode), hipSuccess);
    return mode;
}
