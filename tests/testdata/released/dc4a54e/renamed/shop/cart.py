import json

from .billing import money


class Cart:
    def __init__(self):
        self.prices = []

    def add(self, price):
        self.prices.append(price)

    def total(self):
        return money.rounded(sum(self.prices))

    def save(self, file):
        json.dump(self.prices, file)
