SECRET_KEY = "sample"
ROOT_URLCONF = "config.urls"
ADMIN_URL = "staff/"
DJANGO_APPS = ["django.contrib.admin", "django.contrib.auth", "django.contrib.contenttypes", "django.contrib.sites"]
INSTALLED_APPS = [*DJANGO_APPS, "rest_framework", "rest_framework.authtoken", "devices.apps.DevicesConfig"]
