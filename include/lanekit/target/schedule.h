#ifndef LANEKIT_TARGET_SCHEDULE_H
#define LANEKIT_TARGET_SCHEDULE_H

#include <lanekit/target/compiler.h>

#if LKI_ON_GPU && !LK_IS_NVIDIA
#define LKI_HIDE_VALUE(value) __asm__ volatile("" : "+v"(value))
#define LKI_NEED_SCALAR(value) __asm__ volatile("" ::"s"(value))
#define LKI_WORD_OF_LANE(word, lane) ((uint32_t)__builtin_amdgcn_readlane((int)(word), lane))
#define LKI_NEED_VECTOR(value) __asm__ volatile("" ::"v"(value))
#elif LKI_ON_GPU
#define LKI_HIDE_VALUE(value) asm volatile("" : "+r"(value))
#define LKI_NEED_SCALAR(value) ((void)(value))
#define LKI_NEED_VECTOR(value) ((void)(value))
#else
#define LKI_HIDE_VALUE(value) ((void)0)
#define LKI_NEED_SCALAR(value) ((void)(value))
#define LKI_NEED_VECTOR(value) ((void)(value))
#endif

#if LKI_ON_GPU && !LK_IS_NVIDIA && __clang_major__ >= 16
#define LKI_SCHEDULE_BARRIER() __builtin_amdgcn_sched_barrier(0)
#define LKI_SCHEDULE_GROUP(kinds, count) __builtin_amdgcn_sched_group_barrier(kinds, count, 0)
#define LKI_SET_PRIORITY(level) __builtin_amdgcn_s_setprio(level)
#elif LKI_ON_GPU && !LK_IS_NVIDIA
#define LKI_SCHEDULE_BARRIER() __asm__ volatile("")
#define LKI_SCHEDULE_GROUP(kinds, count) ((void)(kinds), (void)(count))
#define LKI_SET_PRIORITY(level) __builtin_amdgcn_s_setprio(level)
#else
#define LKI_SCHEDULE_BARRIER() ((void)0)
#define LKI_SCHEDULE_GROUP(kinds, count) ((void)(kinds), (void)(count))
#define LKI_SET_PRIORITY(level) ((void)(level))
#endif

#endif
