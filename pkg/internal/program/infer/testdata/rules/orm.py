from django.contrib.auth import get_user_model
from django.contrib.auth.models import AbstractUser
from django.conf import settings
from django import forms
from django.db import models
from django.db.models.signals import post_save
from modelcluster.fields import ParentalKey
from treebeard.mp_tree import MP_Node

AUTH_USER_MODEL = "accounts.Member"


class Stranger:
    def play(self): ...
    def charted(self): ...
    def ordered(self): ...
    def greet(self): ...
    def latest(self): ...


class SongQuerySet(models.QuerySet):
    def charted(self):
        return self.filter(plays__gt=9)

    def ordered(self):
        return self.order_by("plays")


class DiscQuerySet(models.QuerySet):
    def charted(self): ...


class Shown(models.Manager):
    def get_queryset(self):
        return super().get_queryset().exclude(hidden=True)


class Member(AbstractUser):
    class Meta:
        app_label = "accounts"

    def greet(self): ...


class Owned(models.Model):
    keeper = models.ForeignKey(settings.AUTH_USER_MODEL, related_name="%(class)s_kept")

    class Meta:
        abstract = True


class Disc(Owned):
    objects = Shown.from_queryset(DiscQuerySet)()


class Song(Owned):
    disc = ParentalKey(Disc)
    covers = models.ManyToManyField("self")
    objects = Shown.from_queryset(SongQuerySet)()

    def play(self): ...


class Remix(Song):
    def play(self): ...


class Genre(MP_Node):
    def play(self): ...


async def queries(disc: Disc, anything):
    # Each manager keeps its own class of querysets, though they share get_queryset.
    Song.objects.charted()  # -> SongQuerySet.charted
    Disc.objects.all().charted()  # -> DiscQuerySet.charted
    Song.objects.ordered()  # -> SongQuerySet.ordered
    (Song.objects.all() | Song.objects.none())[:3].charted()  # -> SongQuerySet.charted

    # A row is of a subclass only in rare cases.
    Song.objects.latest().play()  # -> Song.play ? Remix.play
    (await Remix.objects.aget()).play()  # -> Remix.play
    song, _ = Remix.objects.get_or_create()
    song.play()  # -> Remix.play
    async for song in Remix.objects.all():
        song.play()  # -> Remix.play
    Song.objects.values_list("x", flat=True)[0].play()  # ? Song.play Remix.play Genre.play Stranger.play

    # Relations lead both ways.
    disc.song_set.charted()  # -> SongQuerySet.charted
    disc.song_set.first().covers.first().remix.play()  # -> Remix.play
    disc.keeper.greet()  # -> Member.greet
    get_user_model().objects.first().disc_kept.charted()  # -> DiscQuerySet.charted
    Genre.get_first_root_node().get_children()[0].play()  # -> Genre.play

    # Only a manager has this name, so its methods are no stranger's.
    anything.objects.latest()  # -> -


class DiscForm(forms.ModelForm):
    class Meta:
        model = Disc

    def owner(self):
        self.instance.keeper.greet()  # -> Member.greet ? Stranger.greet


def on_saved(instance, **kwargs):
    instance.keeper.greet()  # -> Member.greet ? Stranger.greet


post_save.connect(on_saved, sender=Disc)
