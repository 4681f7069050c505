# Two Lustre nets share each adapter, and only one of them has a ToS.
#
# o2ib1 has ToS 106: DSCP 26, in the lossless priority 3. o2ib2 is left at the NIC's default, ToS 0,
# so its incast is lossy, and drops before DCQCN can slow it. At 50 ms the operator sets its ToS too.
# The connections made after that lose nothing.
topology: {star: {hosts: 5}}
switch: {buffer: 1MB}
host: {tos: 0, lnet: files/lnet.conf, cnp_dscp: 48}
traffic:
  - {name: scratch, from: h1..h4, to: h0, size: 1MB, interface: o2ib1}
  - {name: archive, from: h1..h4, to: h0, size: 1MB, interface: o2ib2, start: 5ms}
  - {name: mended, from: h1..h4, to: h0, size: 1MB, interface: o2ib2, start: 51ms}
timeline:
  - {at: 50ms, node: h0..h4, cmd: set_tos, interface: o2ib2, tos: 106}
  - {at: 50ms, node: h1, cmd: get_tos}
expect:
  - outcome == completed
  - flow(scratch).dscp == 26
  - flow(scratch).priority == 3
  - flow(scratch).retransmits == 0
  - flow(archive).dscp == 0
  - flow(archive).retransmits.sum > 0
  - queue(s0:*, 0).drops.sum > 0
  - flow(mended).tos == 106
  - flow(mended).retransmits == 0
  - queue(s0:*, 3).drops == 0
