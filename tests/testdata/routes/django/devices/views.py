from django.views import generic
from django.views.decorators.http import require_GET


class DeviceList(generic.ListView): ...


class DeviceEdit(generic.UpdateView): ...


@require_GET
def export(request, **parts): ...
