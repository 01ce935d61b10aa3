// google [--benchmark_...] INPUT
#include <benchmark/benchmark.h>
#include <cstdint>
#include <cstdio>

extern "C" int routine(const uint8_t *data);
static uint8_t data[416];

static void call(benchmark::State &state) {
  for (auto _ : state) benchmark::DoNotOptimize(routine(data));
}
BENCHMARK(call);

int main(int argc, char **argv) {
  benchmark::Initialize(&argc, argv);
  FILE *input = argc == 2 ? fopen(argv[1], "rb") : nullptr;
  if (!input || fread(data, sizeof data, 1, input) != 1) return 2;
  benchmark::RunSpecifiedBenchmarks();
}
