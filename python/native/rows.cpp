#include "binding.h"

void bind_rows(nb::module_ &module)
{
    BIND(softmax), BIND(layernorm_mixed), BIND(rmsnorm_mixed), BIND(reduce_rows), BIND(scan_rows);
}
