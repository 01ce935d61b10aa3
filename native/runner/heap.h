// The process's malloc, served from an arena that is restored with everything else.
#pragma once
#include <cstddef>

void trackHeap();
void restoreHeap();

// Starts watching for a new peak, and returns the bytes in use.
size_t resetHeapPeak();
size_t heapPeak();

// Ends the evaluation if anything has written just past a block that it allocated.
void checkHeap();
