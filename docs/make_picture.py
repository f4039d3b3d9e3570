"""Make docs/view.png from the bundled model's output: python -m docs.make_picture"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import dmner

DOCS = Path(__file__).parent

if __name__ == "__main__":
    records = dmner.context(dmner.match(dmner.detect(dmner.load(DOCS / "examples" / "pubmed.xml"))))
    with sync_playwright() as playwright, TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1360, "height": 700}, offline=True)
        (file := Path(folder) / "page.html").write_text(dmner.view(records), encoding="utf-8")
        tab.goto(file.as_uri())
        tab.locator("article mark", has_text="diarrhea").click()
        tab.screenshot(path=DOCS / "view.png")
