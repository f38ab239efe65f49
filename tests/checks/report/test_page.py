import json
import re
import shutil
from html import unescape

import pytest

import evocert
from checks.report.findings import SECTIONS
from checks.report.writer import write_pages


def test_every_link_resolves(output_directory):
    page = (output_directory / "index.html").read_text(encoding="utf-8")
    ids = re.findall(r' id="([^"]*)"', page)
    assert len(ids) == len(set(ids))
    links = set(re.findall(r'<a [^>]*href="([^"]*)"', page))
    assert {"#claim-means", "#definition-1", "certificates/means.json"} <= links
    assert all(x[1:] in ids if x[0] == "#" else (output_directory / x).is_file() for x in links)


def render_changed_report(output_directory, tmp_path, **changes):
    report = json.loads((output_directory / "report.json").read_text(encoding="utf-8"))
    write_pages(
        report | changes, [evocert.load(output_directory.parent / "mine.toml")], tmp_path, {}
    )
    return unescape((tmp_path / "index.html").read_text(encoding="utf-8"))


def test_a_section_that_did_not_finish_is_shown_as_failed(output_directory, tmp_path):
    check = {"name": "it finishes", "ok": False, "value": None, "detail": "out of memory"}
    lost = {name: {"ok": False, "checks": [check]} for name in SECTIONS}
    page = render_changed_report(output_directory, tmp_path, **lost)
    for title in SECTIONS.values():
        assert f"{title}: it finishes: out of memory" in page


def test_a_theorem_is_certified_only_as_far_as_its_claims_are(output_directory, tmp_path):
    ids = ["means", "pole", "absent"]
    step = {"title": "All", "claims": ids, "on_paper": "Markov's inequality."}
    words = dict.fromkeys(("id", "title", "statement", "label", "credit"), "T")
    theorem = words | {"claims": ids, "steps": [step], "on_paper": [step["on_paper"]]}
    page = render_changed_report(output_directory, tmp_path, theorems=[theorem])
    assert "1 of 3 certified" in page and "These theorems are proved in full" not in page
    assert "not run" in page and "Markov's inequality." in page


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_page_works_offline_in_a_browser(output_directory, hostile):
    from playwright.sync_api import sync_playwright

    address, events = (output_directory / "index.html").as_uri(), []
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 360, "height": 700})
        for kind in ("console", "pageerror", "dialog"):
            page.on(kind, lambda event: events.append(event))
        page.on("request", lambda request: request.url == address or events.append(request))
        page.goto(address)

        def shown():
            return page.locator(".claim:visible h4 a").all_text_contents()

        assert shown() == ["means", "means-again", "pole", hostile[0]]
        assert page.title() == "evocert report: mine.toml"
        assert page.locator("img, [onclick], main script").count() == 0
        assert hostile[1][:-1] in page.locator("main").text_content()
        assert page.evaluate("document.documentElement.scrollWidth") == 360

        page.fill(".filter input", "CAUCHY square")
        assert (shown(), page.text_content(".filter output")) == (["means"], "1 of 4")
        page.fill(".filter input", "")
        page.select_option(".filter select", "refuted")
        assert shown() == [hostile[0]]
        page.click(".notice a")  # to a claim that the filter hides
        assert page.locator("#claim-pole:target").is_visible()

        page.check(".unfold input")
        assert "the difference is" in page.inner_text("#claim-means .proof")
        assert page.locator("#claim-means .proof msup").first.bounding_box()["height"] > 0

        def paper(**media):
            page.emulate_media(**media)
            return page.evaluate("getComputedStyle(document.body).backgroundColor")

        assert paper(color_scheme="dark") != "rgb(255, 255, 255)" == paper(media="print")
        browser.close()
    assert events == []


@pytest.mark.parametrize("names", [("x1", "x_1"), ("eps", "ε")])
def test_similar_variables_get_distinct_symbols(names, tmp_path):
    claim = "{} <= {}".format(*names)
    proofs = evocert.prove(claim, assume=claim, reals=names, out=tmp_path, jobs=1)
    for page in ((tmp_path / "index.html").read_text(encoding="utf-8"), proofs._repr_html_()):
        sides = re.findall(r"<math>((?:(?!<math>).)*?)<mo[^>]*>≤</mo>(.*?)</math>", page)
        assert sides and all(left != right for left, right in sides)
