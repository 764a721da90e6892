import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from arrs_export.dossier import Verdict
from arrs_export.report import charts
from arrs_export.track import Track

MARKUP = '"><script>document.title = "run"</script><img src=x>'


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 700, "height": 900}
        )


def test_a_browser_shows_it_all_from_one_file_with_outside_text_as_text(dossier, export, page):
    dossier.journey.missions[0].calls[0].name = MARKUP
    dossier = replace(
        dossier, label=MARKUP, validated_by=MARKUP, verdicts={0: Verdict(False, MARKUP, "checker")}
    )
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    address = (export(dossier, "fr") / "report.html").as_uri()
    page.goto(address)
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert page.title() == f"Cassette {MARKUP}"
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 100)") == [True] * 4
    assert page.evaluate("document.documentElement.scrollWidth") <= 700
    overspeed = page.inner_text(".finding >> nth=0")
    assert all(text in overspeed for text in ("Survitesse", "100 km/h", "Écartée par checker", MARKUP))
    assert "vitesse limite inconnue" in page.inner_text("body")
    assert page.locator("svg").count() == 4


def test_no_findings_never_stands_for_could_not_look(dossier, export):
    del dossier.journey.findings[:]
    text = (export(replace(dossier, strips=())) / "report.html").read_text()
    assert re.search(r"None in what could be checked.\s+<mark>3.0 km of", text)
    assert "whole strip was checked" not in text


def test_unsure_things_are_marked(dossier, export):
    journey = dossier.journey
    journey.card.rows[1].arrival.sure = False
    journey.findings[0].time_uncertain = True
    journey.timeline.uncertain[100:200] = [True] * 100
    journey.strip.doubts.add(from_mm=50, to_mm=60, reason="speed pen dry")
    text = (export(replace(dossier, strips=())) / "report.html").read_text()
    assert all(part in text for part in ("Row 2, arrival", "km 10.0 to 12.0 of the strip", "time uncertain"))
    assert text.count('class="uncertain"') == 1


def test_charts_cover_the_strip_and_keep_a_narrow_peak(dossier):
    samples = dossier.journey.strip.samples
    samples.speed_kmh[500] = 150
    first, second = charts.panels(dossier.journey, Track(dossier.journey))
    assert (first.from_mm, first.to_mm, second.to_mm) == (0, second.from_mm, samples.mm[-1])
    for chart in (first.by_distance, first.by_time):
        y = np.array(re.findall(r",([\d.]+)", chart.speed), float)
        assert (y.min(), y.max()) == pytest.approx((charts.HEIGHT * (1 - 150 / 160), charts.HEIGHT), abs=0.1)
    assert [round(seconds / 3600) for *_, seconds in second.by_time.axis.shortened] == [3]
