import sys

from shop.cart import Cart


def main():
    cart = Cart()
    for price in sys.argv[1:]:
        cart.add(float(price))
    print(cart.total())
