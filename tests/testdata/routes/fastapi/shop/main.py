from fastapi import APIRouter, FastAPI
from fastapi.staticfiles import StaticFiles

from . import carts, legacy
from .config import settings

api = APIRouter()
api.include_router(carts.router)
api.include_router(carts.Items("books").router, prefix="/items")

app = FastAPI(openapi_url=f"{settings.api_prefix}/openapi.json", redoc_url=None)
app.include_router(api, prefix=settings.api_prefix)
app.mount("/old", legacy.app, name="old")
app.mount("/static", StaticFiles(directory="."), name="static")


@app.api_route("/health", methods=["GET", "POST"], name="ping")
def health(): ...


@app.websocket("/events")
async def events(socket): ...
