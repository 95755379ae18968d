"""The command that trusts a camera's own certificate."""

from typing import Annotated

import typer

from headturn.app.cli.terminal import print_message, print_result
from headturn.errors import HeadturnError
lazy from headturn.sources import certificates


def trust(
    address: Annotated[str, typer.Argument(help="The camera's rtsps:// or https:// address.")],
    fingerprint: Annotated[
        str | None, typer.Option(metavar="SHA256", help="Do not ask: trust it if it has this fingerprint.")
    ] = None,
    forget: Annotated[bool, typer.Option("--forget", help="Stop trusting it.")] = False,
) -> None:
    """Trust a network camera's own TLS certificate."""

    server = certificates.Server.of(address)
    if server is None:
        raise typer.BadParameter("Give the camera's address, starting with rtsps:// or https://.")
    if forget:
        certificates.forget(server)
        print_result(f"The certificate of {server} is no longer trusted.")
        return
    certificate = certificates.certificate_of(server)
    print_message(f"{server} shows a certificate for {certificate.name}, with this SHA-256 fingerprint:")
    print_message(certificate.fingerprint)
    if fingerprint is None:
        typer.confirm("Is it the one in the camera's settings?", abort=True, err=True)
    elif fingerprint.upper().replace(":", "") != certificate.fingerprint.replace(":", ""):
        raise HeadturnError("That is not the fingerprint that you gave; check the address and the network.")
    certificates.trust(server, certificate)
    print_result(f"The certificate of {server} is now trusted.")
