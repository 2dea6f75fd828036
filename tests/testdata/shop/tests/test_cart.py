from shop import Cart


def test_total():
    cart = Cart()
    cart.add(2)
    assert cart.total() == 2
