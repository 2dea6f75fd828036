from flask import Blueprint
from flask.views import MethodView, View

api = Blueprint("api", __name__, url_prefix="/unused")
carts = Blueprint("carts", __name__, url_prefix="/carts")


class Cart(MethodView):
    def get(self, key): ...

    def delete(self, key): ...


class Report(View):
    methods = ["POST"]


def by_owner(owner): ...


carts.add_url_rule("/<owner>", view_func=by_owner)
carts.add_url_rule("/<int:key>", view_func=Cart.as_view("cart"))
for period in ("day", "week"):
    api.add_url_rule(f"/reports/{period}", period, Report.as_view(period))
api.register_blueprint(carts)
