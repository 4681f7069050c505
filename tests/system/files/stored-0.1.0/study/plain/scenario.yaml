topology:
  star: {hosts: 3}
traffic:
- from: [h1, h2]
  to: h0
  size: 400KB
  name: flow0
  start: 0s
  stop: never
  transport: rc
  rate: unlimited
  vlan: 0
  ttl: 64
  port: auto
record:
  series_rows: 12
  interval: auto
  event_rows: 100000
  flows: []
  trace_rows: 1000000
  pcap: []
  pcap_frames: 100000
  pcap_bytes: unlimited
  pcap_only_pfc: false
version: 1
name: study
expect: []
seed: 1
duration: unlimited
stall_after: auto
reroute_delay: 100us
signal_delay: 1us
link:
  rate: 100Gbps
  delay: 1us
  loss: 0%
switch:
  forwarding: routed
  latency: 0s
  cut_through: false
  load_balancing: ecmp
  flowlet_gap: 50us
  fdb: {ageing: 300s, size: 65536}
  buffer: {size: 32MiB, cell: 1B, alpha: 1/8, reserve: 0B, lossy_limit: auto}
  ecn: {kmin: 5KB, kmax: 200KB, pmax: 1%, mark_at: dequeue}
  watchdog: off
  vlans: all
  pfc:
    priorities: [3]
    xoff: auto
    xon: auto
    xon_offset: auto
    headroom: auto
    quanta: 65535
    refresh: auto
    response_time: 0s
  ets:
    prio_to_tc: [0, 1, 2, 3, 4, 5, 6, 7]
    tc_bandwidth: [17, 17, 17, 17, 16, 16, 0, 0]
    tc_tsa: [ets, ets, ets, ets, ets, ets, strict, strict]
host:
  latency: 0s
  cnp_priority: 6
  cnp_dscp: auto
  pacing_burst: 16KB
  receive: {rate: unlimited, xoff: 128KB, xon: 96KB}
  mtu: 4096
  tos: 106
  cc:
    algorithm: dcqcn
    profile: paper
    g: 1/256
    alpha_interval: 55us
    cut_interval: 0s
    increase_interval: 55us
    byte_counter: 10MB
    fast_recovery_steps: 5
    rate_ai: 40Mbps
    rate_hai: 400Mbps
    clamp_target: true
    notify: cnp
    cnp_interval: 50us
    cnp_delay: 0s
    min_rate: 100Mbps
    window: unlimited
    scale_window: false
  qps: 1
  ack: {interval: 1, priority: auto, nic_queue: auto}
  recovery:
    mode: go_back_n
    timeout: 4ms
    timeout_low: off
    retries: 7
    runs_when_paused: false
    nak_interval: off
    chunk: off
    cap: bdp
    reorder: 0
  ets:
    prio_to_tc: [0, 1, 2, 3, 4, 5, 6, 7]
    tc_bandwidth: [17, 17, 17, 17, 16, 16, 0, 0]
    tc_tsa: [ets, ets, ets, ets, ets, ets, strict, strict]
framing:
  gap: 24B
  header: 58B
  first_header: 16B
  udp_header: 42B
  ack: 62B
  cnp: 74B
  pfc: 60B
  min_frame: 60B
  pad_to: 4B
  round_down_to: 0s
overrides: []
routes: []
jobs: []
timeline: []
fabric: ethernet
