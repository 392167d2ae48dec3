/* Dynamic buffers. Each is a typed view of memory, whose address space is part of its type. */
#ifndef LANEKIT_BUFFER_H
#define LANEKIT_BUFFER_H

#include <lanekit/convert.h>
#include <lanekit/kernel.h>
#include <lanekit/static_buffer.h>

/* lk_bind_local takes a static buffer of at most this many elements. */
#define LK_MAX_LOCAL_ELEMENTS 64

/* This defines the buffer types: lk_global_f32, lk_shared_f16, lk_constant_i32, lk_local_u8 and so
 * on. The prefixes lk_lds_ and lk_vgpr_ are synonyms of lk_shared_ and lk_local_. */
#define LKI_DEFINE_BUFFER(name, T, code, space) \
    typedef struct name {                       \
        lki_view lki_view_of[1];                \
        LKI_TAG(T, code, space, 0, true);       \
    } name;
#define LKI_DEFINE_BUFFERS(name, T, code, ...)                             \
    LKI_DEFINE_BUFFER(lk_global_##name, T, code, LK_SPACE_GLOBAL)          \
    LKI_DEFINE_BUFFER(lk_shared_##name, T, code, LK_SPACE_SHARED)          \
    LKI_DEFINE_BUFFER(lk_constant_##name, T, code, LK_SPACE_CONSTANT)      \
    LKI_DEFINE_BUFFER(lk_local_##name, T, code, LK_SPACE_LOCAL)            \
    LKI_DEFINE_BUFFER(lk_cluster_##name, T, code, LK_SPACE_SHARED_CLUSTER) \
    typedef lk_shared_##name lk_lds_##name;                                \
    typedef lk_local_##name lk_vgpr_##name;
LKI_BUFFER_TYPES(LKI_DEFINE_BUFFERS)

/* These name a buffer type by its element type, for generic code: LK_GLOBAL(float) is
 * lk_global_f32. */
#define LK_GLOBAL(T) __typeof__(*LKI_FAMILY(T)->global)
#define LK_SHARED(T) __typeof__(*LKI_FAMILY(T)->shared)
#define LK_CONSTANT(T) __typeof__(*LKI_FAMILY(T)->constant)
#define LK_LOCAL(T) __typeof__(*LKI_FAMILY(T)->local)

/* Returns a buffer over `size` elements of global memory. The pointer and the size must be the same
 * across the wave. */
#define lk_bind_global(pointer, size) LKI_BIND(LK_GLOBAL, pointer, size)
/* Returns a buffer over device memory that nothing writes while the kernel runs. */
#define lk_bind_constant(pointer, size) LKI_BIND(LK_CONSTANT, pointer, size)
/* Returns a buffer over `size` elements of LDS. */
#define lk_bind_shared(pointer, size) LKI_BIND(LK_SHARED, pointer, size)
/* Returns a dynamic buffer over the static buffer at this address, so that it can be indexed at run
 * time. The elements stay in registers. */
#define lk_bind_local(registers)                                                               \
    __extension__({                                                                            \
        LKI_AUTO lki_given_local = (registers);                                                \
        LKI_EXPECT(LKI_IS_POINTER(lki_given_local),                                            \
                   "lk_bind_local takes an address: is an & missing?");                        \
        LKI_AUTO lki_local = LKI_PICK(lki_fits, lki_given_local, (lki_stand_in_registers *)0); \
        LK_STATIC_ASSERT(LK_IS_STATIC(*lki_local) &&                                           \
                             LK_STATIC_SIZE(*lki_local) <= LK_MAX_LOCAL_ELEMENTS,              \
                         "lk_bind_local takes a static buffer of at most 64 elements");        \
        LKI_BIND(LK_LOCAL, &lki_local->lki_data[0], LK_STATIC_SIZE(*lki_local));               \
    })

/* Returns the part of a buffer that starts at `first` and has at most `size` elements. A global
 * buffer reaches only its first LK_MAX_WINDOW_BYTES, so use windows to access a larger tensor. A
 * window that starts outside the buffer is empty. */
#define lk_window(buffer, first, size)                                             \
    LKI_CHANGED(lki_windowed, buffer, LK_SPACE_OF(lki_windowed) != LK_SPACE_LOCAL, \
                "registers have no windows",                                       \
                lki_window(LKI_VIEW(lki_windowed), LK_SPACE_OF(lki_windowed),      \
                           sizeof(LK_ELEMENT(lki_windowed)), first, size))

/* Returns the same global buffer, with an lk_cache policy for its loads and stores. */
#define lk_with_cache(buffer, policy)                                           \
    LKI_CHANGED(lki_cached, buffer, LK_SPACE_OF(lki_cached) == LK_SPACE_GLOBAL, \
                "only global memory has a cache policy",                        \
                lki_with_cache(LKI_VIEW(lki_cached), policy))

/* Returns the same buffer, in which invalid elements read as `value`. */
#define lk_with_invalid(buffer, value)                                         \
    __extension__({                                                            \
        LKI_AUTO lki_padded = (buffer);                                        \
        LK_ELEMENT(lki_padded) lki_pad = (value);                              \
        LKI_VIEW(lki_padded).invalid = lki_get_bits(&lki_pad, sizeof lki_pad); \
        lki_padded;                                                            \
    })

/* Returns a raw pointer to the buffer's first element. */
#define lk_pointer(buffer)                                     \
    __extension__({                                            \
        LKI_AUTO lki_pointed = (buffer);                       \
        (LK_ELEMENT(lki_pointed) *)LKI_VIEW(lki_pointed).base; \
    })

#define LKI_VIEW(buffer) ((buffer).lki_view_of[0])

/* Declares lki_fits. A macro with arguments of the wrong kind continues with placeholders for them,
 * so that the mistake causes one error and not fifty. */
#define LKI_EXPECT(condition, message) \
    enum { lki_fits = (condition) };   \
    LK_STATIC_ASSERT(lki_fits, message)
typedef LK_STATIC_BUFFER(float, 1) lki_stand_in_registers;
#ifdef __cplusplus
#define LKI_STAND_IN(T) T()
#else
#define LKI_STAND_IN(T) ((T){0})
#endif

/* Declares `name` as a copy of a dynamic buffer. */
#define LKI_BUFFER(name, buffer)                                                      \
    LKI_AUTO name##_given = (buffer);                                                 \
    LKI_EXPECT(LKI_IS_STRUCT(name##_given),                                           \
               "this takes a buffer, not a pointer or a number: see lk_bind_global"); \
    LKI_AUTO name = LKI_PICK(lki_fits, name##_given, LKI_STAND_IN(lk_global_f32))

#define LKI_BIND(BUFFER, pointer, size)                                           \
    __extension__({                                                               \
        LKI_AUTO lki_first = (pointer);                                           \
        BUFFER(*lki_first) lki_bound;                                             \
        LKI_VIEW(lki_bound) =                                                     \
            lki_bind(LK_SPACE_OF(lki_bound), lki_first, size, sizeof *lki_first); \
        lki_bound;                                                                \
    })

#define LKI_CHANGED(copy, buffer, condition, message, view)            \
    __extension__({                                                    \
        LKI_AUTO copy = (buffer);                                      \
        LK_STATIC_ASSERT(LK_IS_DYNAMIC(copy) && (condition), message); \
        LKI_VIEW(copy) = view;                                         \
        copy;                                                          \
    })

/* The compiler may compute even a uniform value in a vector register, and would then wrap each
 * access in a loop over the lanes. Marking the descriptor as uniform here, once, prevents that. */
LK_DEVICE lki_view lki_described(lki_view view, lk_space space, int element)
{
    if (space != LK_SPACE_GLOBAL)
        return view;
    uint32_t most = LK_MAX_WINDOW_BYTES / (uint32_t)element;
    view.reach = (uint32_t)lki_known_uniform((int)(view.size < most ? (uint32_t)view.size : most));
    LKI_ASSUME(view.reach <= most);
    view.scalar_base = lki_known_uniform_address(view.base);
    return view;
}

LK_DEVICE lki_view lki_bind(lk_space space, const void *base, int64_t size, int element)
{
    lki_view view = {(char *)base, size < 0 ? 0 : size, 0, LK_CACHE_DEFAULT, 0, NULL};
    LKI_WHEN_CHECKED(lk_emu_check_binding(space, view.base, view.size, element));
    return lki_described(view, space, element);
}

LK_DEVICE lki_view lki_window(lki_view view, lk_space space, int element, int64_t first,
                              int64_t size)
{
    int64_t rest = (uint64_t)first < (uint64_t)view.size ? view.size - first : 0;
    view.base += (int64_t)((uint64_t)first * (uint64_t)element);
    view.size = size < 0 ? 0 : size < rest ? size : rest;
    LKI_WHEN_CHECKED(lk_emu_check_binding(space, view.base, view.size, element));
    return lki_described(view, space, element);
}

LK_DEVICE lki_view lki_with_cache(lki_view view, lk_cache policy)
{
    view.cache = policy;
    return view;
}

#endif
