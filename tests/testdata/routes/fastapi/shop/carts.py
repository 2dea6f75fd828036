from fastapi import APIRouter

router = APIRouter(prefix="/carts")


@router.get("")
def list_carts(): ...


@router.delete("/{key}")
def delete_cart(key: str): ...


@router.get("/{key}")
def read_cart(key: str): ...


@router.get("/mine")
def hidden_by_read_cart(): ...


class Items:
    def __init__(self, kind):
        self.router = APIRouter(prefix=f"/{kind}")
        self.router.add_api_route("/{number:int}", self.read, methods=["GET"])

    def read(self, number: int): ...
