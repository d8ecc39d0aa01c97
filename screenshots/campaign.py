"""Write the simulated campaign's report, as a PDF and as a picture of its first section: make screenshots."""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from handlens.cli.main import main as handlens


def main(out):
    handlens(["campaign", "--demo", "--out", str(out / "campaign")], standalone_mode=False)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        page.goto((out / "campaign" / "report.html").resolve().as_uri())
        page.pdf(path=out / "campaign.pdf", format="A4")
        page.add_style_tag(content="nav { position: static; }")
        page.locator(".view", has_text="Section A").screenshot(path=out / "campaign-section.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
