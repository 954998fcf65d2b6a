"""The page that `--stats` writes, and the summary that a notebook shows."""

from html.parser import HTMLParser

import numpy as np
import pyarrow as pa
import pytest

import fullpass as fp

pytestmark = pytest.mark.filterwarnings("ignore::fullpass.DataWarning")

MARKUP = ["<u>b</u>", '"><u x="', "'&amp;<!--", "</style></title><u>"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.texts, self.findings, self._in_finding = [], [], [], False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        if tag == "li" and not self.count("article"):
            self.findings.append("")
            self._in_finding = True

    def handle_endtag(self, tag):
        if self._in_finding and tag == "b":
            self.findings[-1] += ": "
        self._in_finding &= tag != "ul"

    def handle_data(self, text):
        self.texts.append(text)
        if self._in_finding:
            self.findings[-1] += text

    def count(self, tag):
        return sum(other == tag for other, _ in self.elements)

    def attributes(self, name):
        return {attributes[name] for _, attributes in self.elements if name in attributes}


@pytest.fixture
def report(tmp_path):
    def report(function, train, **others):
        fp.run(function, analyze=train, transform=others, output=tmp_path / "out", stats=True)
        return (tmp_path / "out/report.html").read_text(encoding="utf-8")

    return report


def test_what_deserves_attention_comes_first(report):
    def table(seed, shift, words):
        random, rows = np.random.default_rng(seed), 2000
        return pa.table(
            {
                "steady": random.normal(size=rows),
                "moving": random.normal(shift, size=rows),
                "word": random.choice(words, rows),
                "same": np.ones(rows),
                "gappy": pa.array(np.arange(rows), mask=np.arange(rows) % 5 < 2 * shift),
            }
        )

    def preprocessing_fn(inputs):
        outputs = {name: inputs[name] * 2 for name in ["steady", "moving", "gappy"]}
        outputs["id"] = fp.compute_and_apply_vocabulary(inputs["word"])
        return {**outputs, "root": fp.sqrt(inputs["steady"])}

    page = Page(report(preprocessing_fn, table(1, 0, list("abc")), eval=table(2, 1, list("abcd"))))
    expected = [
        "problem: Output root has 2,0",
        "warning: Input gappy is missing from 40.0% of eval, but 0% of train.",
        "warning: Input moving drifts by 0.40",  # SciPy gives these samples a distance of 0.395.
        "warning: Input word drifts by 0.2",
        "warning: Output id has 2",
        "note: Output gappy is missing from 20.0% of rows.",
        "note: Unused column same has the same value in every row.",
    ]
    assert len(page.findings) == len(expected), page.findings
    for start in expected:
        assert any(found.startswith(start) for found in page.findings), page.findings
    assert [found[:4] for found in page.findings] == [start[:4] for start in expected]
    assert {link[1:] for link in page.attributes("href")} == page.attributes("id")


def test_the_figure_beside_a_value_is_that_of_its_longest_bar(report):
    page = Page(report(dict, [{"word": "old"}] * 8, eval=[{"word": "old"}, {"word": "new"}]))
    assert page.texts[page.texts.index("new") + 1] == "50.0%"


def test_small_samples_of_one_population_do_not_drift(report):
    def table(seed):
        random = np.random.default_rng(seed)
        numbers = {f"x{at}": random.normal(size=60) for at in range(20)}
        words = {f"w{at}": random.integers(0, 30, 60).astype(str) for at in range(20)}
        return pa.table({**numbers, **words})

    assert Page(report(dict, table(1), eval=table(2))).findings == []


def test_values_and_names_stay_text(report):
    table = pa.table(dict.fromkeys(MARKUP, MARKUP) | {"raw": [b"\xff\n", b"", b"a", b"a"]})
    page = Page(
        report(lambda inputs: {f"{n}!": inputs[n] for n in MARKUP}, table, **{"é-1": table})
    )
    assert not any(page.count(tag) for tag in ["u", "script", "link", "img", "iframe"])
    assert not page.attributes("x") and not page.attributes("src")
    assert {*MARKUP, *(f"{name}!" for name in MARKUP), "é-1", r"\xff\n"} <= set(page.texts)
    assert set(MARKUP) <= page.attributes("title")
    with pytest.raises(fp.UsageError, match="cannot name a split"):
        report(dict, table, **{MARKUP[0]: table})


@pytest.mark.slow
def test_a_thousand_features_make_a_light_page(report):
    random = np.random.default_rng(1)
    table = pa.table({f"x{at}": random.normal(size=30) for at in range(1000)})
    html = report(lambda inputs: {name: x + 1 for name, x in inputs.items()}, table, eval=table)
    assert html.count("<article") == 1000 and html.count("<svg") == 2000
    assert len(html) < 5_000_000


def test_a_notebook_shows_a_summary_as_text():
    name, token = MARKUP[:2]
    fitted = fp.analyze(
        lambda inputs: {f"{name}!": fp.compute_and_apply_vocabulary(inputs[name])}, [{name: token}]
    )
    page = Page(fitted._repr_html_())
    assert not page.count("u")
    assert {name, f"{name}!", "vocabulary", "-1 to 0"} <= set(page.texts)
    assert any("<u x=" in text for text in page.texts)
