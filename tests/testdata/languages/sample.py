# def commented(): pass
TEXT = "class Quoted: pass"


class Cart(Base):
    limit = 3

    @property
    def total(
        self, unit="a:b",  # the unit
    ) -> int:
        def inner(): pass

    class Item:
        async def load(self): pass
