from shop import Cart


def test_total():
    cart = Cart()
    cart.add(2)
    assert cart.total() == 2


def test_save(cart, tmp_path):
    with open(tmp_path / "cart.json", "w") as file:
        cart.save(file)
