"""What every output of a run is made from."""

from functools import cached_property

from sitecrawl.core.text import counted
from sitecrawl.judge import Judgement
from sitecrawl.repair.mendable import Mendable, find_mendable
from sitecrawl.reports.headline import Headline
from sitecrawl.reports.summary import summarize


class Report:
    """A judgement, with what several outputs tell of it. Each of those is worked out once."""

    def __init__(self, judgement: Judgement) -> None:
        self.judgement = judgement
        self.headline = Headline.of(judgement)
        self.summary = summarize(judgement)

    @cached_property
    def mendable(self) -> Mendable:
        """What `sitecrawl fix` can mend. Finding that may read the sources."""
        return find_mendable(self.judgement)

    @property
    def mending_offer(self) -> str | None:
        """Words such as "3 faults can be mended". A number is given only if `fix` will agree."""
        if not self.mendable.targets:
            return None
        if not self.mendable.is_exact:
            return "Links with a sure new address can be mended in your sources"
        return f"{counted(len(self.mendable.targets), 'fault')} can be mended"
