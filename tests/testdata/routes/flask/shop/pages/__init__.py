from flask import Blueprint

pages = Blueprint("pages", __name__, static_folder="assets")

from . import views
