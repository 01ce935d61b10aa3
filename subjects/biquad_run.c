/* A cascade of second-order filters in transposed direct form II. Its path never varies, but subnormal values can be slow. */
#include <stddef.h>

struct biquad_stage {
  float b0, b1, b2, a1, a2;
};

struct biquad {
  unsigned stage_count;
  const struct biquad_stage *stages;
  float *state; /* two for each stage */
};

void biquad_run(const struct biquad *filter, const float *in, float *out, size_t n) {
  for (size_t i = 0; i < n; i++) {
    float x = in[i];
    for (unsigned s = 0; s < filter->stage_count; s++) {
      const struct biquad_stage *stage = &filter->stages[s];
      float *z = &filter->state[2 * s];
      float y = stage->b0 * x + z[0];
      z[0] = stage->b1 * x - stage->a1 * y + z[1];
      z[1] = stage->b2 * x - stage->a2 * y;
      x = y;
    }
    out[i] = x;
  }
}
