// Times calls of JavaScript functions with the runner's serialised counter.
#pragma once
#include <napi.h>

Napi::Object defineStopwatch(Napi::Env env);
