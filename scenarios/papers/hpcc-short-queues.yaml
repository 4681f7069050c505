# HPCC keeps queues short in a 16-to-1 incast (SIGCOMM 2019; figures second-hand).
#
# Aiming at 95% leaves 5% of the 52 KB in flight for the additive increases, or 163 bytes for each
# of 16 flows. The paper's 95th percentile is within 4 KB up to a step of 150 bytes, and 13 KB at
# 300. Its simulator rounds depths down to whole KB, so "within 4" is read as below 5: four packets.
# A step of W bytes is a rate_ai of W / 4.2 us.
duration: 10ms
topology: {star: {hosts: 17}}
switch: {buffer: 32MB}
host: {mtu: 1000, cc: hpcc}
traffic:
  - {from: h1..h16, to: h0, size: unlimited}
variants:
  step_25: {host.cc: {algorithm: hpcc, rate_ai: 48Mbps}}
  step_80: {host.cc: {algorithm: hpcc, rate_ai: 152Mbps}}
  step_150: {host.cc: {algorithm: hpcc, rate_ai: 286Mbps}}
  step_300: {host.cc: {algorithm: hpcc, rate_ai: 571Mbps}}
  dcqcn:
    host.cc: {algorithm: dcqcn, profile: connectx}
    switch.ecn: {kmin: 400KB, kmax: 1600KB, pmax: 20%}
expect:
  - drops == 0
  - variant(step_25).queue(s0:0, 3).depth.p95 < 5KB
  - variant(step_80).queue(s0:0, 3).depth.p95 < 5KB
  - variant(step_150).queue(s0:0, 3).depth.p95 < 5KB
  - variant(step_300).queue(s0:0, 3).depth.p95 ~= 13KB +- 25%
  - variant(step_80).port(s0:0).tx_rate >= 95Gbps during 1ms..10ms
  - variant(step_300).queue(s0:0, 3).depth.p95 < variant(dcqcn).queue(s0:0, 3).depth.p95
