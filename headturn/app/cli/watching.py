"""The command that reports arrivals and departures."""

from typing import Annotated

import typer

from headturn.app.cli.cameras import IgnoreOption
from headturn.app.cli.options import (
    ClassifierOption,
    DescriptorOption,
    FastOption,
    GalleryOption,
    JsonOption,
    NetworkOption,
    PaperOption,
    RealtimeOption,
    StrictnessOption,
    open_recogniser,
    settings_from,
)
from headturn.app.cli.terminal import print_message
from headturn.app.signals import ending_on_signals
from headturn.errors import HeadturnError
lazy from headturn.app.cli.printers import EventPrinter
lazy from headturn.outputs.sending import Senders
lazy from headturn.outputs.sink import Sinks
lazy from headturn.pipeline.cameras.saved import Receivers
lazy from headturn.pipeline.cameras.watch import Watch


def watch(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[CAMERA_OR_SOURCE]...",
            help="A saved camera's name, or what `replay` takes. Default: every saved camera.",
        ),
    ] = None,
    json: JsonOption = False,
    ignore: IgnoreOption = None,
    webhook: Annotated[
        str | None,
        typer.Option(metavar="URL", envvar="HEADTURN_WEBHOOK", help="Post each event there, as JSON."),
    ] = None,
    mqtt: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            envvar="HEADTURN_MQTT",
            help="Publish to mqtt://user:password@host, for Home Assistant.",
        ),
    ] = None,
    absence: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            min=0,
            help="Out of sight for longer ends a visit. Default: 30, or 3 in a recording.",
        ),
    ] = None,
    no_history: Annotated[bool, typer.Option("--no-history", help="Keep none of this run's visits.")] = False,
    ask_turn: Annotated[
        bool, typer.Option("--ask-turn", help="Count a visit only once a turn has shown a head, not a photo.")
    ] = False,
    realtime: RealtimeOption = False,
    fast: FastOption = False,
    gallery: GalleryOption = None,
    descriptor: DescriptorOption = None,
    network: NetworkOption = None,
    strictness: StrictnessOption = "balanced",
    classifier: ClassifierOption = "cdm",
    paper: PaperOption = False,
) -> None:
    """Say who arrives and who leaves, at all sources at once."""
    settings = settings_from(descriptor, paper, strictness, classifier, network=network)
    with open_recogniser(gallery, settings) as recogniser:
        watched = Watch(
            recogniser,
            sources or None,
            absence_s=absence,
            history=not no_history,
            realtime=realtime,
            fast=fast,
            ask_turn=ask_turn,
            ignore=ignore or (),
        )
        senders = Senders(watched, print_message)
        try:
            senders.use(Receivers(webhook or "", mqtt or ""))
        except HeadturnError as error:
            raise typer.BadParameter(str(error)) from error
        if not recogniser.people():
            print_message("Nobody is enrolled, so everyone is a stranger; see `headturn enrol --help`.")
        if not no_history and watched.has_cameras:
            try:
                print_message(f"{recogniser.gallery.history.retention().in_words()} See `headturn history`.")
            except HeadturnError as error:
                print_message(str(error))
        if ask_turn:
            print_message("To be counted, face the camera and turn your head slowly to one side.")
        with Sinks([senders, EventPrinter(json=json)]) as sinks, ending_on_signals(lambda _: watched.stop()):
            for event in watched.events():
                sinks.announce(event)
    if watched.saving_failures:
        raise HeadturnError("For a part of this run visits could not be saved, so the history may lack some.")
    raise typer.Exit(1 if watched.damaged_frames else 0)
