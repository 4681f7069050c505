# PFC is fair to ports, not to flows (DCQCN, SIGCOMM 2015, figures 3 and 8).
#
# h4 has a port of t4 to itself, while h1..h3 share its two uplinks. So h4 gets a third of 40 Gb/s,
# or half if ECMP puts the others on one uplink. DCQCN gives each flow a quarter. The paper's 1000
# transfers of 4 MB are lasting flows here, and each seed is one ECMP draw.
duration: 40ms
seeds: 1..6
topology:
  hosts: [h1..h4, r]
  switches: [t1..t4, l1..l4, s1, s2]
  links:
    - [r, t4:0]
    - [h4, t4:1]
    - [h1, t1]
    - [h2, t2]
    - [h3, t3]
    - [t1, l1]
    - [t1, l2]
    - [t2, l1]
    - [t2, l2]
    - [t3, l3]
    - [t3, l4]
    - [t4, l3]
    - [t4, l4]
    - [l1, s1]
    - [l1, s2]
    - [l2, s1]
    - [l2, s2]
    - [l3, s1]
    - [l3, s2]
    - [l4, s1]
    - [l4, s2]
link: {rate: 40Gbps}
switch:
  buffer: 12MB
  ecn: {kmin: 5KB, kmax: 200KB, pmax: 1%}
host: {mtu: 1024}
traffic:
  - {name: far, from: h1..h3, to: r, size: unlimited}
  - {name: near, from: h4, to: r, size: unlimited}
variants:
  pfc: {host.cc: none, duration: 15ms}
  dcqcn: {host.cc: {algorithm: dcqcn, profile: paper}}
expect:
  - drops == 0
  - min(variant(pfc).port(t4:1).rx_rate) > 13Gbps during 5ms..15ms
  - max(variant(pfc).port(t4:1).rx_rate) < 20.5Gbps during 5ms..15ms
  # Two flows that share an uplink get half of what h4 gets, or less.
  - mean(variant(pfc).flow(far).goodput.min) < 0.55 * mean(variant(pfc).flow(near).goodput) during 5ms..15ms
  # Nearer to a quarter than to a third.
  - mean(variant(dcqcn).port(t4:1).rx_rate) ~= 10Gbps +- 1.67Gbps during 20ms..40ms
  - max(variant(dcqcn).pfc_pause_sent) == 0 during 20ms..40ms
