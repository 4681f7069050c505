# The victim flow: how does congestion slow a flow that never meets it?
#
# The lesson is docs/lessons/05-victim.md. The expectations are its predictions for the
# figures below. When you change a figure, change them too, or drop them with --set expect=null.
duration: 5ms
topology:
  hosts: [far, bystander, hot, idle, near1..near3]
  switches: [a, b]
  links:
    - [far, a:0]
    - [bystander, a:1]
    - {ends: [a:6, b:6], rate: 200Gbps}
    - [hot, b:0]
    - [idle, b:1]
    - [near1, b]
    - [near2, b]
    - [near3, b]
switch:
  pfc: {priorities: [3, 4], xoff: 200KB, xon: 180KB}
  ecn: off
host: {cc: none}
traffic:
  - {name: crowd, from: [far, near1..near3], to: hot, size: unlimited, priority: 3}
  - {name: victim, from: bystander, to: idle, size: unlimited, priority: 3}
record: {flows: [victim]}
expect:
  - port(b:1).tx_rate ~= 25Gbps +- 10% during 1ms..5ms
  - port(a:6).tx_rate ~= 50Gbps +- 10% during 1ms..5ms
  - queue(a:6, 3).paused_time ~= 3ms +- 5% during 1ms..5ms
  - port(b:0).tx_rate > 99Gbps during 1ms..5ms
  - queue(bystander:0, 3).paused_time ~= 3ms +- 5% during 1ms..5ms
  - drops == 0
