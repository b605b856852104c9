#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <cupti_version.h>

static_assert(CUDA_VERSION == 10020 && CUDART_VERSION == 10020 && CUPTI_API_VERSION == 12,
              "the headers were not relabelled");
