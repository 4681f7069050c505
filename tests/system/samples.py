"""Small scenarios for tests of the command line and of input."""

# Two senders into one receiver; it takes a few milliseconds to run.
INCAST = """\
name: incast
topology:
  star: {hosts: 3}
traffic:
  - {name: burst, from: h1..h2, to: h0, size: 100KB}
"""

# Its only flow loses every packet, and fails after its retries.
BLACK_HOLE = """\
name: hole
topology: {star: {hosts: 2}}
link: {loss: 100%}
traffic: [{name: lost, from: h1, to: h0, size: 1KB}]
"""


def expecting(*lines, scenario=INCAST):
    return scenario + "expect:\n" + "".join(f"  - {line}\n" for line in lines)


def options(flag, *values):
    return [word for value in values for word in (flag, value)]


def sets(*assignments):
    return options("--set", *assignments)


def tables(run):
    """The results without scenario.yaml, which keeps the user's spellings."""
    assert run.status == 0, run.stderr
    return {
        name: data
        for name, data in run.files().items()
        if name not in ("scenario.yaml", ".hicain-results.json")
    }
