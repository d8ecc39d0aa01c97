"""Bringing a store and a handheld up to date with each other.

Pages are merged in one transaction with the cursor that follows them, so a sync can stop anywhere and be run again.
"""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from handlens.link.client import Client
from handlens.link.errors import LinkError, UnreachableError
from handlens.link.keyring import Paired
from handlens.link.protocol import LARGEST_JSON_BYTES
from handlens.store.exchange import (
    RECORDS_PER_PAGE,
    Cursor,
    Tables,
    changes_of_own,
    merge_page,
    page_of,
    waiting_page,
)
from handlens.store.scans import ScanStore
from handlens.store.schema import FORMAT_VERSION, RECORD_TABLES

Progress = Callable[[int, int], None]
Page = dict[str, Any]
_PAGES_PER_COMMIT, _BATCH_S = 8, 0.5


@dataclass
class Synced:
    """What a sync moved. `scans_returned` are those that the handheld had lost."""

    scans: int = 0
    edits_received: int = 0
    edits_sent: int = 0
    scans_returned: int = 0


def sync(client: Client, store: ScanStore, progress: Progress | None = None) -> Synced:
    """Fetch what is new on a handheld, and send it whatever it lacks of its own scans and the work on them.

    `progress` is told every few pages how many records have come, and how many there are in all.
    """
    synced = Synced()
    handheld = _receive(client, store, synced, progress)
    if origin_of(store, client.paired) != handheld["origin"]:
        store.remember(f"origin of {client.paired.fingerprint}", handheld["origin"])
    _send(client, store, synced, handheld)
    return synced


def origin_of(store: ScanStore, paired: Paired) -> str:
    """The origin under which a handheld took scans at the last sync, or nothing before the first."""
    return str(store.recall(f"origin of {paired.fingerprint}") or "")


def _receive(client: Client, store: ScanStore, synced: Synced, progress: Progress | None) -> Page:
    """Merge the handheld's pages, and return the last."""
    done = 0
    for pages in _batches(client, Cursor(*store.recall(_keys(client)[0]) or ())):
        if news := [page for page in pages if page["tables"] or page["restarted"] or page.get("waiting")]:
            with store.writing():
                for page in news:
                    _merge(client, store, page, synced)
            done += sum(len(page["tables"].get(table, ())) for page in news for table in RECORD_TABLES)
            if progress:
                progress(done, done + pages[-1]["remaining"])
    return pages[-1]


def _merge(client: Client, store: ScanStore, page: Page, synced: Synced) -> None:
    received_key, sent_key = _keys(client)
    # What has just come from the handheld need not be offered to it, unless it completes a record that was waiting.
    has_nothing_to_send = (store.recall(sent_key) or 0) == store.last_change() and not (
        page["restarted"] or page.get("waiting") or store.query("SELECT 1 FROM waiting LIMIT 1")
    )
    for tables in filter(None, (page["tables"], page.get("waiting"))):
        # A handheld of the first release has no seals, and may be sending a damaged row.
        merged = merge_page(store, tables, was_sealed="format" in page)
        synced.scans += merged.scans
        synced.edits_received += len(merged.edits)
    store.remember(received_key, page["cursor"])
    if has_nothing_to_send or page["restarted"]:
        store.remember(sent_key, store.last_change() if has_nothing_to_send else 0)


def _batches(client: Client, cursor: Cursor) -> Iterator[list[Page]]:
    """The pages after a cursor, a few for each commit. A batch is fetched while the one before it is merged."""

    def fetch(number: int, record: str) -> Page:
        query = {"after": number, "record": record, "format": FORMAT_VERSION}
        return dict(client.connection.request("GET", "/changes", query))

    def fetch_some(cursor: Sequence[Any]) -> list[Page]:
        until_s, pages = time.monotonic() + _BATCH_S, [fetch(*cursor)]
        with suppress(UnreachableError):  # these pages are kept, and the next request fails in its turn
            while pages[-1]["remaining"] and len(pages) < _PAGES_PER_COMMIT and time.monotonic() < until_s:
                pages.append(fetch(*pages[-1]["cursor"]))
        return pages

    # The first page is stored before more is asked for, so that even a link which keeps failing makes headway.
    yield (pages := [fetch(*cursor)])
    if pages[-1]["remaining"]:
        pages = fetch_some(pages[-1]["cursor"])
        with ThreadPoolExecutor(1) as thread:
            while pages[-1]["remaining"]:
                following = thread.submit(fetch_some, pages[-1]["cursor"])
                yield pages
                pages = following.result()
        yield pages


def _send(client: Client, store: ScanStore, synced: Synced, handheld: Page) -> None:
    """Send a handheld, of which this is the last page, the records that it lacks."""
    sent_key = _keys(client)[1]
    if "format" not in handheld:
        if store.query("SELECT 1 FROM edits WHERE origin = ? LIMIT 1", [store.origin]):
            raise LinkError("its scans were fetched, but update the handheld before it can take your edits")
        return
    if waiting := waiting_page(store, handheld["origin"]):
        _post(client, waiting, synced)
        handheld = _receive(client, store, synced, None)
    while (sent := store.recall(sent_key) or 0) < store.last_change():
        offer, reached = changes_of_own(store, sent, handheld["origin"], handheld["other_origins"])
        wanted = client.connection.request("POST", "/records/offer", {"records": offer})["wanted"] if offer else []
        for start in range(0, len(wanted), RECORDS_PER_PAGE):
            for tables in _small_enough(store, wanted[start : start + RECORDS_PER_PAGE]):
                _post(client, tables, synced)
        if offer:
            # They count as sent once the cursor lies beyond them, so a handheld restored to before gets them again.
            handheld = _receive(client, store, synced, None)
        if (store.recall(sent_key) or 0) == sent:
            store.remember(sent_key, reached)


def _small_enough(store: ScanStore, records: list[list[str]]) -> Iterator[Tables]:
    """The records' rows, in as many requests as they need."""
    tables = page_of(store, records)
    if len(records) == 1 or len(json.dumps(tables)) < LARGEST_JSON_BYTES // 8:
        yield tables
    else:
        yield from _small_enough(store, records[: len(records) // 2])
        yield from _small_enough(store, records[len(records) // 2 :])


def _post(client: Client, tables: Tables, synced: Synced) -> None:
    added = client.connection.request("POST", "/records", {"tables": tables})
    synced.scans_returned += added["scans"]
    synced.edits_sent += added["edits"]


def _keys(client: Client) -> tuple[str, str]:
    return f"received from {client.paired.fingerprint}", f"sent to {client.paired.fingerprint}"
