from . import pages


@pages.route("/<name>")
def page(name): ...


@pages.route("/")
@pages.route("/home", methods=["GET", "POST"])
def index(): ...


@pages.get("/who", endpoint="about")
def about_us(): ...


@pages.get("/files/<path:name>")
def download(name): ...
