"""The report as Chromium lays it out, on a telephone's screen and on paper."""

import html
import json
import re
import subprocess

import numpy as np
import pytest
from conftest import ROOT

# Runs in the test's copy of the page, in a frame of the wanted width.
MEASURE = """<script>onload = () => {
  const lines = node => { const range = document.createRange(); range.selectNodeContents(node);
    return new Set([...range.getClientRects()].map(box => box.top)).size; };
  const all = selector => [...document.querySelectorAll(selector)];
  parent.document.title = JSON.stringify({
    width: document.documentElement.scrollWidth,
    broken: all("td:not(.long), .headlines b").filter(cell => lines(cell) > 1).length,
    narrowest: Math.min(...all("td.long, dd").map(cell => cell.offsetWidth)),
    plot: Math.min(...all("svg").map(svg => svg.getBoundingClientRect().width))});
}</script>"""


def chromium(folder, *options):
    command = [
        "chromium",
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        f"--user-data-dir={folder}/profile",
    ]
    # The browser's own updates and reports get nowhere.
    command += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    done = subprocess.run(
        [*command, *options], cwd=folder, capture_output=True, text=True, timeout=120, check=True
    )
    return done.stdout


@pytest.fixture
def page(irb, tmp_path):
    gallery = irb.load(ROOT / "data/synthetic.npz")
    names = [f"session-{i % 2}/a_folder_with_a_long_name/S1{i:03}L01.bmp" for i in range(500)]
    named = irb.Gallery(gallery.codes, gallery.masks, np.arange(500) // 5, names=names)
    result = irb.match(
        named, comparator=["minhd", "minhd+gaussfit"], shifts=3, top=5, threshold=0.3
    )
    result.save_report(tmp_path / "report.html")
    return (tmp_path / "report.html").read_text()


def test_at_380_pixels_nothing_overflows_and_no_figure_breaks(page, tmp_path):
    scripted = re.sub(r"<meta http-equiv[^>]*>", MEASURE, page)
    frame = f'<iframe style="width:380px;height:20000px;border:0" srcdoc="{html.escape(scripted)}">'
    (tmp_path / "frame.html").write_text(f'<meta charset="utf-8">{frame}</iframe>')
    title = re.search("<title>(.*?)</title>", chromium(tmp_path, "--dump-dom", "frame.html"))[1]
    seen = json.loads(html.unescape(title))
    assert seen["width"] <= 380 and seen["broken"] == 0
    assert seen["narrowest"] >= 150 and seen["plot"] >= 340


def test_in_print_no_heading_ends_a_sheet_and_no_column_is_cut_off(page, tmp_path):
    chromium(tmp_path, "--print-to-pdf=report.pdf", "--no-pdf-header-footer", "report.html")
    text = subprocess.check_output(
        ["pdftotext", "-layout", tmp_path / "report.pdf", "-"], text=True
    )
    sheets = [sheet.strip().splitlines() for sheet in text.split("\f")[:-1]]
    headings = {html.unescape(found) for found in re.findall("<h[23]>(.*?)</h", page)}
    assert len(sheets) >= 3 and not headings & {sheet[-1].strip() for sheet in sheets}
    for last_cell in re.findall(r">([^<>]+)</td></tr>", page):
        assert html.unescape(last_cell) in text
