"""The webhook calls that are still to be made."""

from typing import Literal, NamedTuple

import msgspec

from coterie.store.database import database, milliseconds
from coterie.store.jobs import JobRecord, job_record


class Delivery(NamedTuple):
    name: str
    url: str
    job: JobRecord
    attempt: int


def claim_deliveries(limit: int, patience_seconds: float) -> list[Delivery]:
    """The calls that are due. Each is offered again after `patience_seconds`, unless settled."""
    claimed = database().call(
        "claim_webhooks", limit=limit, patience=milliseconds(patience_seconds)
    )
    return [
        Delivery(
            each["name"],
            each["url"],
            job_record(msgspec.json.decode(each["job"])),
            int(each["attempts"]),
        )
        for each in claimed
    ]


def postpone_delivery(delivery: Delivery, seconds: float) -> None:
    database().call("postpone_webhook", name=delivery.name, delay=milliseconds(seconds))


def close_delivery(delivery: Delivery, state: Literal["delivered", "refused", "failed"]) -> None:
    database().call("close_webhook", name=delivery.name, state=state)
