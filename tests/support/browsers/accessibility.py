"""Run axe-core's accessibility checks in either browser."""

from importlib.resources import files

import pytest

# Preloading would fetch the style sheets again, which Chromium refuses for files, with an error on the console.
RUN = """async () => (await axe.run({preload: false, resultTypes: ["violations"]})).violations.flatMap(rule =>
    rule.nodes.map(node => `${node.target.join(" ")}: ${rule.help} (${rule.id}). ${node.failureSummary ?? ""}`))"""


def accessibility_faults(page):
    """Return one line for each rule that an element breaks, on the page as it is now."""
    package = pytest.importorskip("axe_playwright_python", reason="axe-playwright-python is not installed.")
    if page.evaluate("typeof axe === 'undefined'"):
        source = (files(package) / "axe.min.js").read_text(encoding="utf-8")
        page.evaluate(f"() => {{ {source}\n}}")
    return [" ".join(fault.split()) for fault in page.evaluate(RUN)]
