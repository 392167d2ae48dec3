/* Runs on PoCL, or on Oclgrind when started under that. */
#include "workload.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem buffers[3];

static void check(cl_int status, const char *doing)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d while %s\n", status, doing);
        exit(1);
    }
}

static cl_device_id find_device(void)
{
    cl_platform_id platforms[8];
    cl_uint count;
    cl_device_id device = NULL;
    check(clGetPlatformIDs(8, platforms, &count), "listing platforms");
    for (cl_uint i = 0; i < count && i < 8 && !device; i++) {
        char name[128] = "";
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (strstr(name, "Portable") || strstr(name, "Oclgrind"))
            clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    }
    check(device ? CL_SUCCESS : CL_DEVICE_NOT_FOUND, "looking for PoCL or Oclgrind");
    return device;
}

void prepare(const workload *work)
{
    cl_int status;
    cl_device_id device = find_device();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "creating a context");
    queue = clCreateCommandQueue(context, device, 0, &status);
    const char *source = "#include \"" KERNEL_FILE "\"";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "building");
    kernel = clCreateKernel(program, work->kernel, &status);
    check(status, "finding the kernel");
    const float *arrays[] = {work->host.a, work->host.b, work->host.c};
    for (cl_uint i = 0; i < 3; i++) {
        buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, work->elements * sizeof(float),
                                    (void *)arrays[i], &status);
        check(clSetKernelArg(kernel, i, sizeof(cl_mem), (void *)&buffers[i]), "passing a buffer");
    }
    check(clSetKernelArg(kernel, 3, sizeof(int), &work->host.n), "passing n");
}

void run_once(const workload *work)
{
    size_t local = THREADS, global = local * (size_t)work->blocks;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL),
          "launching");
    check(clFinish(queue), "running");
}

size_t finish(const workload *work)
{
    check(clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, work->elements * sizeof(float),
                              work->host.c, 0, NULL, NULL),
          "reading");
    return 0;
}
