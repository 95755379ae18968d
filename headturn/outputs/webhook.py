"""Each event as the JSON body of a POST."""

import base64
import json
import ssl
from contextlib import closing
from functools import partial
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from string import punctuation
from urllib.parse import quote

from headturn.outputs.receivers import Receiver, tls_context
from headturn.outputs.sender import ABSENT, TIMEOUT_S, UNTRUSTED, Fields, Rejected, Sender, Undelivered

_PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


class Webhook(Sender):
    """It goes to this address alone: through no proxy, and after no redirect."""

    def __init__(self, address: str) -> None:
        receiver = Receiver.parse(address, ("http", "https"), "https://user:password@host/path")
        super().__init__(f"The webhook at {receiver.label}")
        url = self._url = receiver.url
        self._target = quote((url.path or "/") + (url.query and f"?{url.query}"), safe=punctuation)
        self._headers = {"Content-Type": "application/json"}
        if receiver.login:
            self._headers["Authorization"] = (
                f"Basic {base64.b64encode(':'.join(receiver.login).encode()).decode()}"
            )

    def _deliver(self, fields: Fields) -> None:
        is_secure = self._url.scheme == "https"
        connect = partial(HTTPSConnection, context=tls_context()) if is_secure else HTTPConnection
        try:
            with closing(connect(self._url.netloc, timeout=TIMEOUT_S)) as connection:
                connection.request("POST", self._target, json.dumps(fields).encode(), self._headers)
                status = connection.getresponse().status
        except ssl.SSLCertVerificationError:
            raise Undelivered(UNTRUSTED) from None
        except OSError, HTTPException:
            raise Undelivered(ABSENT) from None
        if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status in _PASSING:
            raise Undelivered(f"answers {status}")
        if status >= HTTPStatus.MULTIPLE_CHOICES:
            raise Rejected(f"answers {status}, so check its address and login")
