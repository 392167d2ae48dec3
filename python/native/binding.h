// Turns the arguments of an operation from Python's into C's.
#ifndef PYTHON_BINDING_H
#define PYTHON_BINDING_H

#include "native.h"

#include <nanobind/stl/array.h>

#include <type_traits>

template <typename T>
using InPython = std::conditional_t<std::is_pointer_v<T>, uintptr_t,
                                    std::conditional_t<std::is_enum_v<T>, int, T>>;

template <typename... Arguments>
void bind_call(nb::module_ &module, const char *name, lk_status (*call)(lk_stream *, Arguments...))
{
    module.def(
        name,
        [call](Stream &stream, InPython<Arguments>... arguments) {
            check(call(stream.handle.get(), (Arguments)arguments...));
        },
        WithoutLock());
}

template <typename T> void take(const nb::dict &given, const char *name, T &member)
{
    if (!given.contains(name))
        return;
    if constexpr (std::is_array_v<T>) {
        auto pair = nb::cast<std::array<int64_t, 2>>(given[name]);
        std::copy(pair.begin(), pair.end(), member);
    } else if constexpr (std::is_class_v<T>) {
        auto three = nb::cast<std::array<int64_t, 3>>(given[name]);
        member = {three[0], three[1], three[2]};
    } else {
        member = (T)nb::cast<InPython<T>>(given[name]);
    }
}

// A problem's members come as keywords. One that is left out keeps its default.
#define TAKE(member) take(given, #member, problem.member)

#define BIND(name) bind_call(module, #name, lk_##name)

#endif
