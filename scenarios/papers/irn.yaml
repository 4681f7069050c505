# Selective repeat without PFC beats go-back-N with it (IRN, SIGCOMM 2018; set-up second-hand).
#
# A fat tree of 54 hosts at 70% load, with no congestion control. The abstract claims 6 to 83%, and
# the least of that is asserted. The flow sizes are Hadoop's, not the paper's, and arrivals stop
# after 5 ms.
topology: {fat_tree: {k: 6}}
link: {rate: 40Gbps, delay: 2us}
switch: {ecn: off}
host: {mtu: 1000, cc: none}
traffic:
  - {name: load, pattern: poisson, sizes: hadoop, load: 70%, stop: 5ms}
variants:
  roce:
    switch.pfc: {xoff: 220KB}
    host.recovery: {mode: go_back_n, timeout: off}
  irn:
    switch.pfc: off
    switch.buffer: {lossy_limit: 240KB}
    host.recovery: {mode: selective, cap: 110, timeout: 320us, timeout_low: 100us, retries: 7}
expect:
  - outcome == completed
  - variant(roce).drops == 0
  - variant(irn).drops > 0
  - variant(irn).flow(load).slowdown.mean < 0.94 * variant(roce).flow(load).slowdown.mean
  - variant(irn).flow(load).fct.mean < 0.94 * variant(roce).flow(load).fct.mean
  - variant(irn).flow(load).fct.p99 < 0.94 * variant(roce).flow(load).fct.p99
