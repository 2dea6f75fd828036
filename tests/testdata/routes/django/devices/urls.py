from django.contrib.auth.decorators import login_required
from django.urls import include, path, re_path, register_converter

from . import views


class Year:
    regex = "[0-9]{4}"

    def to_python(self, value):
        return int(value)


register_converter(Year, "year")


def exports(*formats):
    return [path(f"export.{kind}", views.export, name="export-" + kind) for kind in formats]


app_name = "devices"
urlpatterns = [
    path("", views.DeviceList.as_view(), name="list"),
    path("<int:pk>/", include([path("", login_required(views.DeviceEdit.as_view()), name="edit"), *exports("csv", "json")])),
    path("bought/<year:year>/", views.export, name="bought"),
    re_path(r"^(?P<slug>[-\w]+)/$", views.export, name="by-slug"),
]
