#include "stopwatch.h"
#include "../runner/clock.h"

#include <algorithm>
#include <vector>

namespace {

// A worker is terminated in the middle of a call that hangs. Every Node-API call then fails, which the C++ wrappers
// treat as fatal, so this file makes the plain calls.
struct Call {
  napi_env env;
  napi_value receiver, function, returned;
  std::vector<napi_value> arguments;
  napi_status status;
};

thread_local Call call;

void invoke() {
  call.status = napi_call_function(call.env, call.receiver, call.function, call.arguments.size(), call.arguments.data(),
                                   &call.returned);
}

double rate() {
  static const double ticksPerSecond = measureTicksPerSecond();
  return ticksPerSecond;
}

napi_value number(napi_env env, double value) {
  napi_value result = nullptr;
  napi_create_double(env, value, &result);
  return result;
}

napi_value ticksPerSecond(napi_env env, napi_callback_info) { return number(env, rate()); }

napi_value timeFunction(napi_env env, napi_callback_info info) {
  napi_value given[3];
  size_t count = 3;
  uint32_t length = 0;
  if (napi_get_cb_info(env, info, &count, given, nullptr, nullptr) != napi_ok) return nullptr;
  if (napi_get_array_length(env, given[1], &length) != napi_ok) return nullptr;
  call.env = env;
  call.function = given[0];
  napi_get_undefined(env, &call.receiver);
  call.arguments.resize(length);
  for (uint32_t i = 0; i < length; i++)
    if (napi_get_element(env, given[1], i, &call.arguments[i]) != napi_ok) return nullptr;

  // Asking the kernel disturbs a short call, and only a long one is likely to be preempted.
  constexpr double kLongCallSeconds = 200e-6;
  thread_local bool isLong = false;
  const Usage before = isLong ? Usage::now() : Usage{};
  double ticks = timeCall(invoke);
  if (isLong) ticks = std::min(ticks, Usage::now().secondsRunSince(before) * rate());
  isLong = ticks > kLongCallSeconds * rate();

  // What the function threw is still pending, and reaches the caller.
  if (call.status != napi_ok) return nullptr;
  napi_set_element(env, given[2], 0, call.returned);
  return number(env, ticks);
}

} // namespace

Napi::Object defineStopwatch(Napi::Env env) {
  auto stopwatch = Napi::Object::New(env);
  for (const auto &[name, callback] : {std::pair{"ticksPerSecond", ticksPerSecond}, std::pair{"time", timeFunction}}) {
    napi_value function;
    if (napi_create_function(env, name, NAPI_AUTO_LENGTH, callback, nullptr, &function) != napi_ok)
      throw Napi::Error::New(env);
    stopwatch[name] = function;
  }
  return stopwatch;
}
