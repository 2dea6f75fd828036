from django.db import models


class Device(models.Model):
    name = models.CharField(max_length=50)


class Rack(models.Model):
    slug = models.SlugField()
