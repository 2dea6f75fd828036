from flask import Flask

from .settings import API_PREFIX


def create_app():
    from .api import api
    from .pages import pages

    app = Flask(__name__)
    app.register_blueprint(pages)
    app.register_blueprint(api, url_prefix=f"{API_PREFIX}/v1")
    app.register_blueprint(api, url_prefix=API_PREFIX + "/latest/", name="latest")

    @app.get("/health")
    def health(): ...

    return app
