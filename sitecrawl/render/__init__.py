"""Pages as Chromium leaves them. Nothing here is imported unless `render` is on."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from sitecrawl.errors import needs_extra
from sitecrawl.model import Reason
from sitecrawl.net.session import Session
from sitecrawl.options import Options

if TYPE_CHECKING:
    from sitecrawl.render.renderer import Renderer


def open_renderer(
    options: Options, session: Session, gate: Callable[[str], Reason | None], settings: Mapping[str, Any]
) -> "Renderer":
    with needs_extra("render", "playwright", "Rendering"):
        from sitecrawl.render.browser import Browsers
        from sitecrawl.render.loader import Loader
        from sitecrawl.render.renderer import Renderer
    return Renderer(options, Browsers(options, settings), Loader(options, session, gate))
