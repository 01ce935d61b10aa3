# Example routines. Run them all with `longpole search` in this folder, or one with `--only NAME`.
defaults: { budget: 2s }
routines:
  frame_parse:
    sources: [frame_parse.c]
    fn: frame_parse
    inputs: { len: 0..64, frame: out }

  stuff_bytes:
    sources: [stuff_bytes.c]
    fn: stuff_bytes
    inputs: { len: 0..128, "line[2 * len + 2]": out }

  line_feed:
    sources: [line_feed.c]
    fn: line_feed
    inputs: { console: out }
    setup: console_init(console);
    calls: 32

  topic_match:
    sources: [topic_match.c]
    fn: topic_match
    inputs: { "filter[24]": "text:ab/+#", "topic[48]": "text:ab/" }

  can_receive:
    sources: [can_receive.c]
    fn: can_receive
    inputs:
      frame->len: 0..8
      filter_count: 0..CAN_FILTERS
      filters[filter_count]: any
      filters[].extended: 0|1

  sensor_read:
    sources: [sensor_read.c]
    fn: sensor_read
    inputs:
      hal_adc_start(): any
      hal_adc_ready()[20]: any
      hal_adc_value()[SAMPLES]: 0..4095
      ADC->range: 0..3

  pid_step:
    sources: [pid_step.c]
    fn: pid_step
    inputs: { pid: -100..100, pid->mode: any, pid->gains: 0..50, setpoint: -100..100, measured: -100..100 }

  biquad_run:
    sources: [biquad_run.c]
    fn: biquad_run
    inputs:
      filter->stage_count: 1..4
      filter->stages[stage_count]: -2..2
      filter->state[2 * stage_count]: out
      in: -1..1
      out: out
      n: 32

  map_lookup:
    sources: [map_lookup.c]
    fn: map_lookup
    inputs:
      map->speeds: sorted:0..8000
      map->loads: sorted:0..1000
      last_speed_cell: 0..MAP_SPEEDS - 2
      last_load_cell: 0..MAP_LOADS - 2

  timer_insert:
    sources: [timer_insert.c]
    fn: timer_insert
    inputs: { timer: out, now: any, "uint16_t delays[16]": any }
    setup: |
      struct timer waiting[16];
      for (int i = 0; i < 16; i++) timer_insert(&waiting[i], delays[i]);

  response_time:
    sources: [response_time.c]
    fn: response_time
    inputs: { n: 1..6, "tasks[n].cost": 1..200, "tasks[n].period": 10..1000 }
    require: forall(i, 1, n, tasks[i - 1].period <= tasks[i].period)

  heap_request:
    sources: [heap_request.c]
    fn: heap_request
    inputs: { handle: 0..HEAP_HANDLES - 1, bytes: 0..256 }
    calls: 48

  geofence:
    sources: [geofence.cpp]
    fn: nav::inside<12>
