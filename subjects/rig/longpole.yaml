# A routine on a board. Run `longpole search` in this folder; it needs avr-gcc and no hardware.
routines:
  insertion_sort:
    sources: [../insertion_sort.c]
    fn: insertion_sort
    inputs: { n: 0..32, "a[n]": -32768..32767 }
    target: command:node rig.mjs
    budget: 3s
