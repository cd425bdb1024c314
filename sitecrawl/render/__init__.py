"""Pages as Chromium leaves them. Nothing here is imported unless `render` is on."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from sitecrawl.errors import CrawlError
from sitecrawl.model import Reason
from sitecrawl.net.session import Session
from sitecrawl.options import Options

if TYPE_CHECKING:
    from sitecrawl.render.renderer import Renderer


def open_renderer(
    options: Options, session: Session, gate: Callable[[str], Reason | None], settings: Mapping[str, Any]
) -> "Renderer":
    try:
        from sitecrawl.render.browser import Browsers
        from sitecrawl.render.loader import Loader
        from sitecrawl.render.renderer import Renderer
    except ImportError as error:
        if "playwright" not in str(error):
            raise
        raise CrawlError(
            'Rendering needs the extra sitecrawl[render]; in the checkout, run: pip install ".[render]"'
        ) from None
    return Renderer(options, Browsers(options, settings), Loader(options, session, gate))
