"""The parts of a gateway, wired together."""

from collections.abc import Callable

from fivefold.api.coach import BOTS
from fivefold.engine.job import run_here
from fivefold.features.boards.past import PastBoards
from fivefold.features.changes import BOARDS_CHANNEL, LISTS_CHANNEL
from fivefold.features.games import keys as game_keys
from fivefold.features.moderation.champions import Champions
from fivefold.features.players import keys as player_keys
from fivefold.features.players.account import Account
from fivefold.features.tournaments import history as tournaments
from fivefold.mail.postman import Postman
from fivefold.runtime.tasks import alongside
from fivefold.solver.tables import ValueTables
from fivefold.store.opening import Store
from fivefold.store.signals import Listener
from fivefold_gateway.access import Access
from fivefold_gateway.accounts.absences import Absences
from fivefold_gateway.accounts.mail import Mailer
from fivefold_gateway.accounts.oidc import Issuer
from fivefold_gateway.accounts.sessions import Sessions
from fivefold_gateway.budget import Budget, connections_allowed
from fivefold_gateway.coach import Coach
from fivefold_gateway.dispatch import Dispatcher
from fivefold_gateway.heartbeat import Heartbeats
from fivefold_gateway.limits import Limits
from fivefold_gateway.live.hub import Hub
from fivefold_gateway.live.hurrying import Hurrying
from fivefold_gateway.offload import JobQueue
from fivefold_gateway.play import Play
from fivefold_gateway.reads.changes import Changes
from fivefold_gateway.reads.encoded_boards import EncodedBoards
from fivefold_gateway.reads.game_lists import GameLists
from fivefold_gateway.reads.tournaments import TournamentViews
from fivefold_gateway.settings import GatewaySettings
from fivefold_gateway.store_health import StoreHealth
from fivefold_gateway.web_files import web_files


class Gateway:
    def __init__(self, store: Store, settings: GatewaySettings) -> None:
        self.store = store
        self.settings = settings
        self.files = web_files(settings.branding)
        self.store_health = StoreHealth(store)
        self.limits = Limits(store, settings)
        self.dispatcher = Dispatcher(store, self.store_health, settings.max_in_flight)
        self._heartbeats = Heartbeats(store, self.dispatcher)
        self.play = Play(store, self.dispatcher, self.limits, self.store_health)
        self.sessions = Sessions(store)
        self.access = Access(settings, self.sessions)
        self.absences = Absences(store, self.sessions, self.dispatcher)
        self.mailer: Mailer | None = None
        if settings.smtp_url:
            postman = Postman(
                settings.smtp_url, settings.mail_from, settings.public_url, settings.branding
            )
            self.mailer = Mailer(store, postman)
        self.issuer: Issuer | None = None
        if settings.oidc_issuer and settings.oidc_audience:
            self.issuer = Issuer(settings.oidc_issuer, settings.oidc_audience)
        self.budget = Budget(connections_allowed(), settings.max_watches)
        self.hub = Hub(store)
        self._hurrying = Hurrying(store, self.hub.watched)
        self.boards = EncodedBoards(store)
        self.game_lists = GameLists(store)
        self.past_boards = PastBoards(store)
        self.past_board_turns = JobQueue(workers=2)
        self.champions = Champions(store)
        self.changes = Changes(store, self.champions)
        self.tournaments = TournamentViews(store)
        self.coach = Coach(ValueTables(settings.tables))
        self.streams: set[Callable[[], None]] = set()
        """Each ends an open event stream or WebSocket, which would otherwise hold up a shutdown."""
        handlers = {
            self.dispatcher.channel: self.dispatcher.take_answers,
            game_keys.MOVES_CHANNEL: self.hub.moved,
            game_keys.RESULTS_CHANNEL: self._hurrying.take_result,
            game_keys.CLOCKS_CHANNEL: self._heartbeats.clock_set,
            BOARDS_CHANNEL: self.hub.board_changed,
            LISTS_CHANNEL: self.hub.lists_changed,
            tournaments.CHANNEL: self.hub.tournament_changed,
            player_keys.ACCOUNTS_CHANNEL: self._account_changed,
            player_keys.PRESENCE_CHANNEL: self.absences.take_signal,
        }
        self._listener = Listener(
            store.connection, handlers, self.dispatcher.listening, self._resumed
        )

    async def run(self) -> None:
        """Runs the gateway's background work."""
        jobs = [*self.store_health.jobs(), *self._heartbeats.jobs()]
        jobs += [self.limits.job(), self.play.solo_moves.job()] if self.limits.on else []
        parts = (
            self._listener,
            self.dispatcher,
            self.sessions,
            self.absences,
            self.coach,
            self._hurrying,
        )
        async with alongside(*(part.run() for part in parts)):
            await run_here(jobs)

    def _account_changed(self, player: bytes) -> None:
        self.sessions.recheck([player.decode()])
        self.hub.account_changed(player.decode())

    def _resumed(self) -> None:
        self.sessions.recheck()
        self.hub.catch_up()
        self._heartbeats.clock_set()
        # A failover may have undone what was read.
        self.boards.clear()
        self.game_lists.clear()
        # A bot has more open games than a stream catches up on. Cut off, it lists them all again.
        for bot in BOTS:
            self.sessions.enforce(Account(bot.id, bot.name, 0, sessions=()))
