# Examples for `longpole falsify` and `longpole cover`. Pick one with `--only NAME`.
defaults: { budget: 2s }
routines:
  middle: { sources: [middle.c], inputs: { a: 1..100, b: 1..100, c: 1..100 } }
  bubble_sort: { sources: [bubble_sort.c], inputs: { "a[5]": 1..1000 } }
  scale_sample: { sources: [scale_sample.c] }
  quadratic: { sources: [quadratic.c], inputs: { roots: out }, criterion: path }
  sort3: { sources: [sort3.c], inputs: { "v[3]": -128..127 }, criterion: path }
  triangle: { sources: [triangle.c], criterion: path }
  gcd: { sources: [gcd.c], criterion: path, loop-limit: 3 }
  isbn_check: { sources: [isbn.c], inputs: { "text[24]": text } }
