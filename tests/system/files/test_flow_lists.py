"""A flow list from a spreadsheet means what the same flows mean in YAML."""

import gzip

import pytest
from samples import sets

NETWORK = "name: n\ntopology: {star: {hosts: 3}}\n"
IN_YAML = """traffic:
  - {name: größe, from: h1, to: h0, size: 1500KB, start: 0us, priority: 3}
  - {name: "b, \\"c\\"; d", from: h2, to: h0, size: 2500B, start: 1234.5us, priority: 1}
"""
CLEAN = """\
name,from,to,size,start,priority
größe,h1,h0,1500KB,0us,3
"b, ""c""; d",h2,h0,2500B,1234.5us,1
"""
B = '"b, ""c""; d"'
SHEETS = {
    "clean": CLEAN,
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "mark": CLEAN.encode("utf-8-sig"),
    "titles": "sep=,\nLoad of 2024-05-01,,,,,\n,,,,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,,,\n \n"),
    "blanks": CLEAN.replace(",h", " ,\u00a0h").replace("\n", " \t\n"),
    "no last line end": CLEAN.rstrip(),
    "row numbers": "".join(f"{n or ''},{row}\n" for n, row in enumerate(CLEAN.splitlines())),
    "german": "Name;From;To;Size (KB);Start [us];Priority\n"
    f"größe;h1;h0;1.500;0;3\n{B};h2;h0;2,5;1.234,5;1\n",
    "in words": "Name,From,To,Size in KB,Start time in ms,Priority\n"
    f"größe,h1,h0,1500,0,3\n{B},h2,h0,2.5,1.2345,1\n",
    "french": "name;src;dst;bytes;start_ms;prio\n"
    f"größe;1;0;1\u202f500\u202f000;0;3\n{B};2;0;2 500;1,2345;1\n",
    "american": "NAME,SOURCE,DESTINATION,BYTES,START TIME (US),PRIORITY\n"
    f'größe,h1,h0,"1,500,000",0,3\n{B},h2,h0,"2,500","1,234.5",1\n',
    "tabs": "priority\tstart_s\tsize\tto\tfrom\tname\n"
    f"3\t\t1,5E+06\th0\th1\tgröße\n1\t0,0012345\t2,5 kb\th0\th2\t{B}\n",
}


def run_sheet(hicain, sheet, *arguments, keys=""):
    hicain.write(sheet, "my flows.csv")
    return hicain.run(NETWORK + f"traffic: [{{file: my flows.csv, {keys}}}]", *arguments)


@pytest.mark.parametrize("kind", SHEETS)
def test_a_sheet_gives_the_results_of_its_yaml(hicain, kind):
    expected, run = hicain.run(NETWORK + IN_YAML), run_sheet(hicain, SHEETS[kind])
    assert run.read("flows.csv") == expected.read("flows.csv")
    assert run.summary == expected.summary


@pytest.mark.parametrize("fabric", ["ethernet", "infiniband"])
@pytest.mark.parametrize("resave", [{}, str.maketrans(",.", ";,")], ids=["as it is", "german"])
def test_the_results_own_flows_run_again(hicain, resave, fabric):
    traffic = (
        "traffic: [{name: =w, pattern: poisson, size: 9KB, load: 0.3, stop: 9us, priority: 2}]"
    )
    first = hicain.run(NETWORK + traffic, *sets(f"fabric={fabric}"))
    again = run_sheet(hicain, first.read("flows.csv").translate(resave), *sets(f"fabric={fabric}"))
    assert len(first.rows("flows.csv")) > 3
    assert again.read("flows.csv") == first.read("flows.csv")
    assert again.summary["findings"] == first.summary["findings"]


def test_a_cell_wins_over_the_entry_and_an_empty_one_does_not(hicain):
    sheet = "name,from,to,size,start,priority\n,h1,h0,1KB,,\nown,h2,h0,1KB,1us,5\n"
    run = run_sheet(hicain, sheet, keys="name: all, tos: 34, start: 2us")
    rows = [(row["name"], row["tos"], row["start_ns"]) for row in run.rows("flows.csv")]
    assert rows == [("all", "34", "2000.000"), ("own", str(5 << 5 | 2), "3000.000")]
    assert hicain.run(run.folder / "scenario.yaml").files() == run.files()


def test_settings_stops_and_names_are_those_of_a_flow(hicain):
    sheet = "name;from;to;size;stop;rate_Gbps;transport\nslow;h1;h0;unlimited;1ms;0,5;udp\n"
    run = run_sheet(hicain, sheet, *sets("expect=[flow(slow).delivered_bytes ~= 62KB +- 10%]"))
    assert (run.status, run.summary["expectations"][0]["passed"]) == (0, True)


@pytest.mark.parametrize(
    ("sheet", "words"),
    [
        ("from,to,size,strat\nh1,h0,1,5us\n", '"strat" is no key of a flow'),
        ("from,to,size,priority,tos\nh1,h0,1,1,106\n", "priority 1 is left unread"),
        ("from,to,size\n", "it makes no flow"),
    ],
)
def test_what_is_left_unread_is_a_finding(hicain, sheet, words):
    assert words in " ".join(run_sheet(hicain, sheet).summary["findings"])


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("from;to;size_KB\nh1;h0;1,500\n", '2:7: size "1,500" may mean 1500 or 1.500'),
        ("from,to,bytes\nh1,h0,10.000\n", '2:7: size "10.000" may mean 10.000 or 10000'),
        ("from;to;size_KB\n1;0;0,5\n1;0;0.5\n1;0;1.500\n", '4:5: size "1.500" may mean'),
        ("from,to,size,start\nh1,h0,1,000,\n", "2:13: this row has 5 cells, and the heading 4"),
        ("from;to;size\nh1;h0;1;2\n", '2:9: "2" is under no heading'),
        ("from,to,size,start\nh1,h0,1,5\n", '2:9: start "5" needs a unit'),
        ("from,to,size,start (cycles)\n", '1:14: start (cycles) "1cycles" has an unknown unit'),
        ("from,to,size_Mb\n", '1:9: size_Mb "1Mb" could mean bits or bytes'),
        ("from,to,size,bytes\n", '1:14: the columns "size" and "bytes" both give size'),
        ("from,to,size,after\n", '1:14: "after" cannot be a column'),
        ("from,to\nh1,h0\n", "1:1: no column gives the size"),
        ("from,to,size\nh1,h0,1\nTotal,,1\n", '3:7: this row has no "to"'),
        ("from,to,size\nh1,h0,#REF!\n", '2:7: size "#REF!" is not a number'),
        ('from,to,size\n"h1,h0,1\nh2,h0,1\n', "2:1: this quote is never closed"),
        ('from,to,size\nh1,"h0"x,1\n', "2:4: this cell goes on after its closing quote"),
        ('note,from,to,size\n"a\nb",h1,h0,1\n19" ü,h1,h7,1\n', '4:10: there is no node "h7"'),
        ("from,to,size\nh1,h0,1\n\x1a", "3:1: byte 0x1a is Ctrl-Z"),
        ("from,to,size\n".encode("utf-16-le"), "UTF-16 with no byte-order mark"),
        ("from,to,size\nh1,h7,1\n", '2:4: there is no node "h7"'),
        ("from,to,size\nh1,s0,1\n", "2:4: s0 is a switch"),
        ("from,to,size\nh1,h1,1\n", "2:4: h1 would send to itself"),
        ("from,to,size\nh1,h0,unlimited\n", "2:7: an unlimited flow would never end"),
        ("from,to,size,start,stop\n1,0,1,2us,1us\n", "2:11: stop must be later"),
        ("from,to,size,priority\n1,0,1,8\n", '2:7: priority "8" is out of range'),
        (b"PK\x03\x04\x14\x00", "is a workbook or a ZIP archive"),
        (gzip.compress(b"from,to,size\n", mtime=0), "is compressed with gzip"),
        ("h1,h0,1000\n", 'a row such as "from,to,size,start"'),
        ("name,from,to,size\ngröße,1,0,1\n".encode("cp1252"), "2:3: byte 0xf6 is not UTF-8"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_refused_with_its_place(hicain, sheet, message):
    run = run_sheet(hicain, sheet)
    assert run.status == 2
    assert "my flows.csv:" in run.stderr
    assert message in run.stderr
