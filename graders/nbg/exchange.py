"""nbgrader's exchange gives every student the same folder, so it cannot hand out versions."""

from pathlib import Path

from nbgrader.exchange.default import ExchangeReleaseAssignment


class ReleaseOneVersion(ExchangeReleaseAssignment):
    def init_src(self) -> None:
        super().init_src()
        if Path(self.src_path, "B").is_dir() and not any(Path(self.src_path).glob("*.ipynb")):
            self.fail(
                f"{self.coursedir.assignment_id} has several versions, and the exchange would give every "
                "student all of them. Post each version's folder yourself, or set c.Workbook.versions = 1."
            )
