#include "channel.h"
#include "stopwatch.h"
#include <sched.h>

// The CPUs on which the calling thread may run.
static Napi::Value allowedCpus(const Napi::CallbackInfo &info) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    throw Napi::Error::New(info.Env(), "sched_getaffinity failed");
  auto cpus = Napi::Array::New(info.Env());
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
    if (CPU_ISSET(cpu, &allowed)) cpus[cpus.Length()] = cpu;
  return cpus;
}

static Napi::Value currentCpu(const Napi::CallbackInfo &info) { return Napi::Number::New(info.Env(), sched_getcpu()); }

// Confines the calling thread to the given CPUs.
static void pinThread(const Napi::CallbackInfo &info) {
  const auto cpus = info[0].As<Napi::Array>();
  cpu_set_t chosen;
  CPU_ZERO(&chosen);
  for (uint32_t i = 0; i < cpus.Length(); i++) CPU_SET(cpus.Get(i).As<Napi::Number>().Uint32Value(), &chosen);
  if (sched_setaffinity(0, sizeof chosen, &chosen) != 0) throw Napi::Error::New(info.Env(), "sched_setaffinity failed");
}

static Napi::Object initialise(Napi::Env env, Napi::Object exports) {
  exports["allowedCpus"] = Napi::Function::New<allowedCpus>(env);
  exports["currentCpu"] = Napi::Function::New<currentCpu>(env);
  exports["pinThread"] = Napi::Function::New<pinThread>(env);
  exports["Stopwatch"] = defineStopwatch(env);
  exports["Channel"] = defineChannel(env);
  return exports;
}

NODE_API_MODULE(longpole, initialise)
