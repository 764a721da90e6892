"""Tells a running broker of centres' accounts. The store keeps them, in case the broker forgets."""

import json

from arrs.broker.connection import Connection
from arrs.broker.keys import ANNOUNCER_CREDENTIALS, CLAIMS_SUBJECT, read_key
from arrs.errors import ConfigurationError
from arrs.settings import Settings
from arrs.v1.records_pb2 import Centre


class Accounts:
    def __init__(self, settings: Settings) -> None:
        self._connection = Connection(settings, read_key(settings.keys_folder / ANNOUNCER_CREDENTIALS))

    def announce(self, centre: Centre) -> None:
        """The broker cuts off at once any user that the account now revokes."""
        claims = centre.nats_account.encode()
        answer = json.loads(
            self._connection.call(lambda client: client.request(CLAIMS_SUBJECT, claims, 5)).data
        )
        if "error" in answer:
            raise ConfigurationError(
                f"NATS refused the account of {centre.name}: {answer['error'].get('description')}",
                "Give NATS the accounts.conf of the keys that made this centre",
            )

    def close(self) -> None:
        self._connection.close()
