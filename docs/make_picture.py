"""Make docs/view.png from the bundled model's output: python -m docs.make_picture"""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

import dmner

DOCS = Path(__file__).parent

if __name__ == "__main__":
    records = dmner.match(dmner.detect(dmner.load(DOCS / "examples" / "pubmed.xml")))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1200, "height": 680}, offline=True)
        tab.set_content(dmner.view(records))
        tab.locator("article mark", has_text="diarrhea").click()
        tab.screenshot(path=DOCS / "view.png")
