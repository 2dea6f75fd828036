from starlette.applications import Starlette
from starlette.endpoints import HTTPEndpoint
from starlette.routing import Mount, Route, WebSocketRoute


def home(request): ...


async def feed(socket): ...


class User(HTTPEndpoint):
    def get(self, request): ...

    def put(self, request): ...


app = Starlette(routes=[Route("/", home), WebSocketRoute("/feed", feed), Mount("/users", routes=[Route("/{name}", User)], name="users")])
