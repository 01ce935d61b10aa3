# Every bound here is true, and an input reaches each: longpole bounds --config subjects/bounds/longpole.yaml
defaults: { budget: 2s }
routines:
  sort_samples:
    sources: [insertion_sort.c]
    inputs: { count: 0..32, "samples[count]": any }
  find_breakpoint:
    sources: [lookup.c]
    inputs: { "breakpoints[64]": sorted }
  sum_varints:
    sources: [varint.c]
    inputs: { length: 0..40, "bytes[length]": any }
    facts: varint.ffx
  is_list:
    sources: [nesting.c]
    inputs: { "text[24]": text }
    loops: { "nesting.c:7": 24 }
    recursion: { skip_list: 7 }
