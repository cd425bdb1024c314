"""The download handler for http and https."""

from scrapy import Request
from scrapy.http import HtmlResponse, Response

from sitecrawl import urls
from sitecrawl.components import Component
from sitecrawl.frontier import Visit
from sitecrawl.model import Cut, Media
from sitecrawl.net import Answer, Ask, FetchError
from sitecrawl.net.connections import Proxy

_CUT_FLAGS = {f"cut:{cut}": cut for cut in Cut}


class HttpHandler(Component):
    lazy = False

    async def download_request(self, request: Request) -> Response:
        visit: Visit | None = request.meta.get("visit")
        if visit and visit.foregone:
            if visit.foregone.fault:
                raise FetchError(visit.foregone.fault)
            return Response(request.url, status=visit.foregone.status or 0, flags=["foregone"])
        return response_from(request.url, await self.run.client.fetch(self.ask_for(request, visit)))

    async def close(self) -> None:
        self.run.client.close()

    def ask_for(self, request: Request, visit: Visit | None) -> Ask:
        options, meta = self.run.options, request.meta
        headers = [(name, value) for name, values in dict.items(request.headers) for value in values]
        return Ask(
            url=request.url if visit and request.url == visit.url else urls.normalize(request.url) or request.url,
            headers=headers,
            timeout=meta.get("download_timeout") or options.timeout,
            maxsize=visit.maxsize if visit else options.maxsize,
            reads=visit.reads if visit else None,
            proxy=Proxy.parse(meta["proxy"]) if meta.get("proxy") else None,
            method=request.method,
            body=request.body,
        )


def response_from(url: str, answer: Answer) -> Response:
    kind = HtmlResponse if answer.media(url) is Media.HTML else Response
    flags = [f"cut:{answer.cut}"] if answer.cut else []
    return kind(url, status=answer.status, headers=answer.headers, body=answer.body, flags=flags)


def answer_from(response: Response) -> Answer:
    """What is left of an answer after the downloader middlewares."""
    headers = {name.lower(): values for name, values in dict.items(response.headers) if values}
    cut = next((_CUT_FLAGS[flag] for flag in response.flags if flag in _CUT_FLAGS), None)
    return Answer(response.status, headers, response.body, cut)
