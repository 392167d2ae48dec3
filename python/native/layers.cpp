#include "binding.h"

void bind_layers(nb::module_ &)
{
}
