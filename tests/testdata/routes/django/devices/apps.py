from django.apps import AppConfig


class DevicesConfig(AppConfig):
    name = "devices"
    label = "dcim"
