"""The guards, in the order in which they see a call and its reply."""

from youju.gateway.guards.base import Guard
from youju.gateway.guards.empties import EmptiesGuard
from youju.gateway.guards.from_result import FromResultGuard
from youju.gateway.guards.injection import InjectionGuard
from youju.gateway.guards.live_rules import LiveRulesGuard
from youju.gateway.guards.markers import MarkerGuard
from youju.gateway.guards.paging import PagingGuard
from youju.gateway.guards.policy import PolicyGuard
from youju.gateway.guards.secrets import SecretsGuard
from youju.gateway.guards.shotgun import ShotgunGuard
from youju.gateway.guards.size import SizeGuard
from youju.gateway.guards.taint import TaintGuard

GUARDS: tuple[type[Guard], ...] = (
    PolicyGuard,
    MarkerGuard,
    FromResultGuard,
    SizeGuard,
    InjectionGuard,
    SecretsGuard,
    EmptiesGuard,
    TaintGuard,
    LiveRulesGuard,
    ShotgunGuard,
    PagingGuard,
)
