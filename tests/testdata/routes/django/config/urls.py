from django.conf import settings
from django.contrib import admin
from django.urls import include, path, re_path
from django.views.generic import RedirectView

from devices import api
from devices.admin import reports

urlpatterns = [
    path("", RedirectView.as_view(url="/devices/"), name="home"),
    path(settings.ADMIN_URL, admin.site.urls),
    path("reports/", reports.urls),
    path("accounts/", include("django.contrib.auth.urls")),
    path("api-auth/", include("rest_framework.urls")),
    path("api/", include(api.router.urls)),
    re_path(r"^v(?P<version>[12])/", include((api.plain.urls, "plain"), namespace="old")),
]
urlpatterns += [path("devices/", include("devices.urls")), path("i18n/", include("django.conf.urls.i18n"))]
