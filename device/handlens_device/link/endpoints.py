"""Version 1 of the API, as docs/link-api.md describes it."""

import asyncio
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Annotated, TypeVar

from tornado.web import Application

from handlens.errors import InputError
from handlens.inference.sealed_zip import LARGEST_SEALED_BYTES
from handlens.link.protocol import API, LONGEST_POLL_S
from handlens.store.errors import DamagedError
from handlens.store.exchange import Cursor, Merged, changes_after, lacking, merge_own
from handlens.store.hole_changes import renames_a_hole
from handlens.store.scans import ScanStore
from handlens.validation import between, structure
from handlens_device.fieldwork.logbook import Logbook
from handlens_device.handheld import Handheld, NotNowError
from handlens_device.link import commands
from handlens_device.link.handler import Context, Handler, RefusalError

_Result = TypeVar("_Result")
_LARGEST_PAIRING_BYTES = 2000
# How long a sync gives way to a measurement. It must stay under the client's patience.
_GIVE_WAY_S = 5.0


@dataclass(frozen=True)
class _Deadline:
    before_uptime_s: Annotated[float, between(0, 1e12)] | None = None


@dataclass(frozen=True)
class _OfferedBundle:
    size_bytes: Annotated[float, between(0, 1e15)] | None = None


def application(context: Context) -> Application:
    routes = {
        "/pairing": _Pairing,
        "/state": _State,
        "/changes": _Changes,
        "/edits": _Edits,
        "/records": _Records,
        "/records/offer": _RecordsOffer,
        "/model": _Model,
        "/model/offer": _Offer,
        "/model/rollback": _RollBack,
        "/grades": _Grades,
        "/grades/offer": _Offer,
        "/grades/rollback": _RollBackGrades,
        "/time": _Time,
        "/intervals": _Intervals,
        "/shift/plan": _ShiftPlan,
        f"/({'|'.join(commands.COMMANDS)})": _Command,
    }
    return Application(
        [(API + path, handler, {"context": context}) for path, handler in routes.items()],
        default_handler_class=_Unknown,
        default_handler_args={"context": context},
        log_function=lambda handler: None,
    )


class _Unknown(Handler):
    def prepare(self) -> None:
        self.client()
        raise RefusalError(404, f"this handheld serves {API}, which has no such endpoint: update the older of the two")


class _Pairing(Handler):
    def needs_token(self) -> bool:
        return self.request.method != "POST"

    def largest_body_bytes(self) -> int:
        return _LARGEST_PAIRING_BYTES

    async def post(self) -> None:
        fields, remote = self.fields(), self.context.remote
        token = self.context.access.pair(commands.text(fields, "secret"), commands.text(fields, "name"))
        # The code leaves the screen first, or the client's first command would find the menu open.
        await asyncio.wrap_future(remote.submit(remote.handheld.tend_dialogue, urgent=False))
        self.reply({"name": self.context.name, "token": token})

    def delete(self) -> None:
        self.context.access.revoke(self.client())
        self._send({})


class _State(Handler):
    async def get(self) -> None:
        try:
            wait_s = float(self.get_query_argument("wait_s", str(LONGEST_POLL_S)))
        except ValueError:
            wait_s = math.nan
        if not 0 <= wait_s <= LONGEST_POLL_S:
            raise InputError(f"wait_s must be a number from 0 to {LONGEST_POLL_S:g}")
        remote, seen = self.context.remote, self.get_query_argument("after", None)
        await self.context.until(lambda: remote.state.version != seen, wait_s)
        self.reply(asdict(remote.state))


class _Sync(Handler):
    async def with_store(self, work: Callable[[ScanStore], _Result]) -> _Result:
        """Do work on the store once no measurement is under way. If it meets damage, do it again after a repair."""
        remote = self.context.remote
        keeper = remote.handheld.keeper

        def attempt() -> _Result:
            with keeper.borrowed() as store:
                result = work(store)
                remote.note_last_change(store.last_change())
                return result

        # The threads share one interpreter and one disk, and a press comes first.
        await self.context.until(lambda: not remote.state.busy, _GIVE_WAY_S)
        try:
            return attempt()
        except DamagedError:
            await asyncio.wrap_future(remote.submit(keeper.repair, urgent=False))
            return attempt()

    async def merge(self, tables: object) -> Merged:
        """Add a client's records, and have the logbook follow them."""
        remote, merged = self.context.remote, list[Merged]()
        keeper = remote.handheld.keeper
        if (
            isinstance(tables, dict)
            and isinstance(edits := tables.get("edits"), list)
            and any(map(renames_a_hole, edits))
        ):
            # On the handheld's own thread, so that no press falls between the renaming and the logbook's following it.
            merge = partial(keeper.mending, partial(keeper.logbook.merge_renaming, tables))
            await asyncio.wrap_future(remote.submit(lambda: merged.append(merge()), urgent=False))
        else:
            merged.append(await self.with_store(partial(merge_own, tables=tables)))
        if merged[0].scans:
            await asyncio.wrap_future(
                remote.submit(partial(keeper.logbook.catch_up, scans_returned=True), urgent=False)
            )
        return merged[0]


class _Changes(_Sync):
    async def get(self) -> None:
        numbers = [self.get_query_argument(name, usual) for name, usual in (("after", "0"), ("format", "1"))]
        if not all(text.isascii() and text.isdigit() and len(text) < 16 for text in numbers):
            raise InputError("after and format must be whole numbers")
        cursor = Cursor(int(numbers[0]), self.get_query_argument("record", ""))
        self.reply(await self.with_store(partial(changes_after, cursor=cursor, reader_format=int(numbers[1]))))


class _Edits(_Sync):
    async def post(self) -> None:
        self.reply({"added": len((await self.merge({"edits": self.fields().get("edits")})).edits)})


class _Records(_Sync):
    async def post(self) -> None:
        merged = await self.merge(self.fields().get("tables"))
        self.reply({"scans": merged.scans, "edits": len(merged.edits)})


class _RecordsOffer(_Sync):
    async def post(self) -> None:
        self.reply({"wanted": await self.with_store(partial(lacking, offered=self.fields().get("records")))})


class _Timely(Handler):
    def require_timely(self, fields: commands.Fields) -> None:
        before_s = structure(fields, _Deadline, ignore_unknown=True).before_uptime_s
        if before_s is not None and self.context.remote.uptime_s() > before_s:
            raise NotNowError("the request was held up on the way, and has not been carried out")


class _Command(_Timely):
    async def post(self, name: str) -> None:
        fields, remote = self.fields(), self.context.remote
        work = commands.COMMANDS[name](remote.handheld, fields)
        self.require_timely(fields)
        # Without it, two triggers that arrive together would log one rock at two depths.
        expected = remote.state.prompt if fields.get("prompt") is None else fields["prompt"]
        # The prompt is the same before and after a standard, and all the while that a white is due.
        version = fields.get("logbook_version") or remote.logbook_version

        def if_as_expected() -> None:
            remote.handheld.require_free()
            if remote.state.prompt != expected:
                raise NotNowError(f"the handheld has moved on to: {remote.state.prompt}")
            if remote.logbook_version != version:
                raise NotNowError(f"the log has changed meanwhile, and the next scan is {remote.state.next_place}")
            work()

        self.reply(asdict(await asyncio.wrap_future(remote.submit(if_as_expected))))


class _Question(Handler):
    async def answer(self, read: Callable[[Logbook], commands.Fields]) -> None:
        """Reply with what is read from the logbook, which only the handheld's own thread may use."""
        remote, replies = self.context.remote, list[commands.Fields]()
        keeper = remote.handheld.keeper
        await asyncio.wrap_future(remote.submit(lambda: replies.append(keeper.mending(partial(read, keeper.logbook)))))
        self.reply(replies[0])


class _Intervals(_Question):
    async def get(self) -> None:
        await self.answer(commands.describe_intervals)


class _ShiftPlan(_Question):
    async def post(self) -> None:
        await self.answer(partial(commands.describe_shift, fields=self.fields()))


class _Time(_Timely):
    async def post(self) -> None:
        fields, remote = self.fields(), self.context.remote
        now = commands.read_time(fields)
        self.require_timely(fields)
        remote.handheld.surroundings.clock.set_by_client(now)
        self.reply(asdict(await asyncio.wrap_future(remote.submit(lambda: None, urgent=False))))


class _Switching(Handler):
    async def switch(self, change: Callable[[], None]) -> None:
        """On a thread of its own, so that neither a press nor another client waits for the checks."""
        remote = self.context.remote
        await asyncio.to_thread(change)
        # The outcome of a measurement under way, which may be that nothing was saved, must stay on screen.
        announce = (lambda: None) if remote.state.busy else remote.handheld.announce_model
        self.reply(asdict(await asyncio.wrap_future(remote.submit(announce, urgent=False))))


def _require_room(context: Context, size_bytes: int) -> None:
    if size_bytes > LARGEST_SEALED_BYTES:
        raise RefusalError(413, f"the bundle is larger than the limit of {LARGEST_SEALED_BYTES:,} bytes")
    if disk := context.remote.handheld.surroundings.disk:
        disk.require_room(2 * size_bytes)


class _Offer(Handler):
    def post(self) -> None:
        _require_room(self.context, int(structure(self.fields(), _OfferedBundle, ignore_unknown=True).size_bytes or 0))
        self.reply({})


class _Model(_Switching):
    _upload: IO[bytes] | None = None

    def largest_body_bytes(self) -> int:
        return LARGEST_SEALED_BYTES

    def prepare(self) -> None:
        super().prepare()
        _require_room(self.context, int(self.request.headers.get("Content-Length", "0")))
        # It has no name, so that nothing is left of an upload that is cut off.
        self._upload = TemporaryFile(dir=self.context.remote.handheld.keeper.store.path.parent)  # noqa: SIM115

    def data_received(self, chunk: bytes) -> None:
        if self._upload:
            self._upload.write(chunk)

    async def put(self) -> None:
        upload, self._upload = self._upload, None
        assert upload is not None
        with upload:
            await self.switch(partial(self.install, self.context.remote.handheld, upload))

    def install(self, handheld: Handheld, upload: IO[bytes]) -> None:
        handheld.models.install(upload, "the upload", handheld.probe.sensor_nm)

    def on_connection_close(self) -> None:
        super().on_connection_close()
        self.on_finish()

    def on_finish(self) -> None:
        if self._upload:
            self._upload.close()


class _Grades(_Model):
    def install(self, handheld: Handheld, upload: IO[bytes]) -> None:
        handheld.models.install_grades(upload, "the upload", handheld.probe.instrument)


class _RollBackGrades(_Switching):
    async def post(self) -> None:
        models = self.context.remote.handheld.models
        await self.switch(partial(models.roll_back_grades, commands.text(self.fields(), "grades")))


class _RollBack(_Switching):
    async def post(self) -> None:
        await self.switch(partial(self.context.remote.handheld.models.roll_back, commands.text(self.fields(), "model")))
