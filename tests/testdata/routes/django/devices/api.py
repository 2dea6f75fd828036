from rest_framework import mixins, routers, viewsets
from rest_framework.decorators import action

from .models import Device, Rack


class DeviceViewSet(viewsets.ModelViewSet):
    queryset = Device.objects.order_by("name")

    @action(detail=True, methods=["post"])
    def power_on(self, request, pk): ...

    @power_on.mapping.delete
    def power_off(self, request, pk): ...

    @action(detail=False, url_path="recently-seen", url_name="recent")
    def recent_devices(self, request): ...


class RackViewSet(mixins.RetrieveModelMixin, viewsets.GenericViewSet):
    queryset = Rack.objects.all()
    lookup_field = "slug"
    lookup_value_regex = r"[-\w]+"


class StatusViewSet(viewsets.ViewSet):
    def list(self, request): ...


router = routers.DefaultRouter()
router.register("devices", DeviceViewSet)
router.register("racks", RackViewSet)
plain = routers.SimpleRouter(trailing_slash=False)
plain.register("status", StatusViewSet, basename="status")
plain.register("devices", DeviceViewSet)
