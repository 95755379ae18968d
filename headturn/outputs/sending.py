"""From the addresses of receivers to their senders."""

from headturn.outputs.sender import Sender
from headturn.pipeline.cameras.saved import Receivers
lazy from headturn.outputs.mqtt import Mqtt, Watched
lazy from headturn.outputs.webhook import Webhook


def senders_to(receivers: Receivers, watch: Watched | None = None) -> list[Sender]:
    """This checks the addresses. Nothing is connected to until a sender is entered or tested."""
    senders: list[Sender] = [Webhook(receivers.webhook)] if receivers.webhook else []
    return [*senders, Mqtt(receivers.mqtt, watch)] if receivers.mqtt else senders
