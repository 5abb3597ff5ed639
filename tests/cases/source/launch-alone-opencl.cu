size_t global[2] = {64, 48}, local[2] = {16, 8};
clEnqueueNDRangeKernel(queue, blur, 2, NULL, global, local, 0, NULL, NULL);
