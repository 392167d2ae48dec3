"""scripts/report, on made-up results whose verdicts are known."""

import re
from html.parser import HTMLParser

import pytest
from sweeping import made_up_row, script, write_sweep

from lanekit_perf.report import plots
from lanekit_perf.report.changes import compare
from lanekit_perf.report.command import main
from lanekit_perf.results import read_results, row_of

EMULATED = {"emulated": "true", "device": "emu:gfx942", "hardware": "CPU emulator"}


class Page(HTMLParser):
    def __init__(self, *folders):
        super().__init__()
        self.tags, self.links, self.rows, self.figures, self.text, self.inside = (
            [],
            [],
            [],
            [],
            "",
            "",
        )
        assert main([str(folder) for folder in folders]) == 0
        self.feed((folders[-1] / "report.html").read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if re.search("href|src", name)]
        self.inside = tag if tag in ("td", "svg") else self.inside
        if tag == "tr":
            self.rows.append([])
        elif tag == "td":
            self.rows[-1].append("")
        elif tag == "svg":
            self.figures.append("")

    def handle_endtag(self, tag):
        self.inside = "" if tag == self.inside else self.inside

    def handle_data(self, data):
        self.text += data
        if self.inside == "td":
            self.rows[-1][-1] += data
        elif self.inside == "svg":
            self.figures[-1] += data


def test_a_change_counts_only_beyond_its_noise(tmp_path):
    times = {  # before, after, the spread of both, and the verdict
        "64x64x1": (1.0, 1.2, 0.004, "slower"),
        "64x64x2": (1.0, 0.8, 0.004, "faster"),
        "64x64x3": (1.0, 1.01, 0.004, "within noise"),
        "64x64x4": (1.0, 1.2, 0.6, "within noise"),
    }
    before = [
        made_up_row(s, "default", t[0], spread=t[2], bank_conflicts=0) for s, t in times.items()
    ]
    after = [
        made_up_row(s, "default", t[1], spread=t[2], bank_conflicts=0) for s, t in times.items()
    ]
    after[0]["bank_conflicts"] = 1234
    before += [made_up_row("8x8x8", "default", 1), made_up_row("9x9x9", "default", 1)]
    after += [made_up_row("8x8x8", "default", 1, status="crashed", message="Aborted")]
    page = Page(write_sweep(tmp_path / "a", before), write_sweep(tmp_path / "b", after))
    verdicts = {
        row[0]: row[-1]
        for row in page.rows
        if row and row[-1] in ("slower", "faster", "within noise")
    }
    assert verdicts == {f"gemm f16 {shape} default": each[3] for shape, each in times.items()}
    assert ["gemm f16 8x8x8 default", "ok", "crashed", "Aborted"] in page.rows
    assert ["gemm f16 64x64x1 default", "bank conflicts", "0", "1,234"] in page.rows
    assert "Cases in the first run only: 1" in page.text and "mulator" not in page.text


def test_peers_that_stray_widen_the_noise():
    def verdict(peer_times):
        def rows(ours, theirs):
            made = [made_up_row(f"8x8x{i}", "peer:copy", ms) for i, ms in enumerate(theirs)]
            cells = (
                {k: str(v) for k, v in row.items()}
                for row in (made_up_row("8x8x8", "default", ours), *made)
            )
            return [row_of(each, "") for each in cells]

        found = compare(rows(1, [1] * 8), rows(1.1, peer_times))
        return next(change.verdict for change in found.timed if not change.after.is_peer)

    assert verdict([1] * 8) == "slower" and verdict([0.9, 1.1] * 4) == "within noise"


def test_the_plots_show_the_rates(tmp_path):
    rows = [made_up_row("1000x1000x1000", name, ms) for name, ms in (("default", 2), ("b", 0.5))]
    rows = read_results(write_sweep(tmp_path / "a", rows))
    (line, *_), *_ = plots.throughput(rows).axes[0].containers
    assert line.get_xydata().tolist() == [pytest.approx([2e9, 1.0])]
    (point,) = plots.roofline(rows[:1]).axes[0].collections
    assert point.get_offsets().tolist() == [pytest.approx([1000 / 3, 1.0])]
    bars = plots.instances([rows]).axes[0].containers
    assert {each.get_label(): each[0].get_xdata()[0] for each in bars} == {"b": 100, "default": 25}


def test_emulator_times_never_pass_for_gpu_times(tmp_path):
    def rows(**columns):
        return [made_up_row("256x256x256", name, 1, **columns) for name in ("default", "other")]

    emulated = write_sweep(tmp_path / "emulated", rows(**EMULATED))
    page = Page(emulated, emulated)
    assert len(page.figures) == 4 and "not GPU times" in page.text
    assert all(re.search("not GPU time|bounds, not measurements", each) for each in page.figures)
    # On the roofline it is the MI300X's 5.3 TB/s that places it, and not its millisecond.
    (point,) = plots.roofline(read_results(emulated)[:1]).axes[0].collections
    assert point.get_offsets().tolist() == [pytest.approx([256 / 3, 5.3 * 256 / 3])]

    page = Page(emulated, write_sweep(tmp_path / "gpu", rows()))
    assert "never compared" in page.text and "within noise" not in page.text


def test_the_page_stands_alone_and_keeps_text_as_text(tmp_path):
    label = '<script src="x.js"></script> $\\frac$ \u6a21\u578b'
    rows = [made_up_row("8x8x8", name, 1, label=label) for name in ("default", "<b>")]
    rows += [made_up_row("0x0x0", "default", 0), made_up_row("1x1x1", "default", 1, arch="gfx9999")]
    page = Page(write_sweep(tmp_path / "<i>", rows))
    assert not {"script", "b", "i", "link", "img"} & set(page.tags)
    assert page.links and all(link.startswith("#") for link in page.links)
    assert any(label in row for row in page.rows) and any(label in each for each in page.figures)


def test_a_folder_without_results_is_refused(tmp_path):
    (tmp_path / "shapes.csv").write_text("m,n,k\n1,2,3\n")
    assert "no CSV file here has results" in script("report", tmp_path, status=2).stderr
    assert not (tmp_path / "report.html").exists()
