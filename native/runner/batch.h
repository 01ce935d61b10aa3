#pragma once
#include "module.h"

// Evaluates the slots of the current request, each from the initial state.
void runBatch(const Module *modules);
