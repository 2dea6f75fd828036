from django.contrib import admin
from django.urls import path

from .models import Device, Rack


@admin.register(Device)
class DeviceAdmin(admin.ModelAdmin):
    def get_urls(self):
        name = "%s_%s_export" % (self.opts.app_label, self.opts.model_name)
        return [path("export/", self.admin_site.admin_view(self.export), name=name), *super().get_urls()]

    def export(self, request): ...


admin.site.register(Rack)
reports = admin.AdminSite(name="reports")
reports.register([Rack])
