"""Who may change data through the server: catalogers by password, and programs by token."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal

from indexer.engine.client import Engine
from indexer.errors import CatalogistError, ConflictError, InputError, NotFoundError
from indexer.storage.credentials import Credential, Credentials, Kind
from indexer.storage.state import check_name
from indexer.workflows.passwords import digest, hash_password, is_password, new_secret

SESSION_SECONDS = 12 * 3600
LINK_SECONDS = 3600
SHORTEST_PASSWORD = 10
LOGIN_WINDOW_SECONDS = 300
FAILURES_FOR_A_NAME = 10
FAILURES_FROM_AN_ADDRESS = 30
LINK_USER = "(local user)"
"""Who a login link logs in. No account can have this name."""

_NAME = re.compile(r"\w[\w.@+-]{0,99}")


class LoginError(CatalogistError):
    """A wrong name, password or link."""


class TooManyLoginsError(LoginError):
    """Too many logins have failed lately."""

    def __init__(self, seconds: int) -> None:
        super().__init__(f"Too many logins have failed. Try again in {seconds // 60 + 1} min.")
        self.seconds = seconds


@dataclass(frozen=True, slots=True)
class StaffMember:
    """A cataloger's account, or a program's token."""

    name: str
    libraries: tuple[str, ...]
    """The libraries that they may change; none means all."""
    created: str

    def may_change(self, library: str) -> bool:
        return not self.libraries or library in self.libraries


def _member(credential: Credential) -> StaffMember:
    return StaffMember(credential.name, credential.libraries, credential.created)


def _credential(kind: Kind, key: str, name: str, libraries: Sequence[str] = ()) -> Credential:
    created = datetime.now(UTC).isoformat(timespec="seconds")
    return Credential(kind, key, name, created, tuple(map(check_name, libraries)))


def _checked(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InputError(
            f'"{name}" cannot be a name. Use up to 100 letters, digits and . @ + - _, no spaces.'
        )
    return name.casefold()


class Staff:
    """The accounts and tokens of one engine, for all its libraries. Names ignore case."""

    def __init__(self, engine: Engine) -> None:
        self._stored = Credentials(engine)

    def add_account(self, name: str, password: str, libraries: Sequence[str] = ()) -> None:
        name = _checked(name)
        if self._stored.get("account", name):
            raise ConflictError(f'"{name}" has an account already. Use `catalogist staff password {name}`.')
        self._put_account(_credential("account", name, name, libraries), password)

    def set_password(self, name: str, password: str) -> None:
        """Change a password, which ends the account's sessions."""
        self._put_account(self._named("account", name), password)

    def _put_account(self, account: Credential, password: str) -> None:
        if len(password) < SHORTEST_PASSWORD:
            raise InputError(f"The password is too short. Use at least {SHORTEST_PASSWORD} characters.")
        self._stored.put(replace(account, password_hash=hash_password(password)))

    def create_token(self, name: str, libraries: Sequence[str] = ()) -> str:
        """A new token. It cannot be read again later."""
        name = _checked(name)
        if any(token.name == name for token in self._stored.of_kind("token")):
            raise ConflictError(f'There is a token "{name}" already. Revoke it, or choose another name.')
        secret = new_secret()
        self._stored.put(_credential("token", digest(secret), name, libraries))
        return secret

    def members(self, kind: Literal["account", "token"]) -> list[StaffMember]:
        return list(map(_member, self._stored.of_kind(kind)))

    def remove(self, kind: Literal["account", "token"], name: str) -> None:
        """Remove an account or revoke a token, at once for every server."""
        self._stored.remove(kind, self._named(kind, name).key)

    def _named(self, kind: Kind, name: str) -> Credential:
        for credential in self._stored.of_kind(kind):
            if credential.name == name.casefold():
                return credential
        command = "staff" if kind == "account" else "token"
        raise NotFoundError(f'There is no {kind} "{name}". `catalogist {command} list` shows them.')

    def log_in(self, name: str, password: str, address: str) -> str:
        """The secret of a new session. `address` is where the attempt comes from."""
        name = name.strip().casefold()
        now = int(time.time())
        end = now - now % LOGIN_WINDOW_SECONDS + LOGIN_WINDOW_SECONDS
        counters = {
            digest(f"address {address} {end}"): FAILURES_FROM_AN_ADDRESS,
            digest(f"name {name} {end}"): FAILURES_FOR_A_NAME,
        }
        # Counted first and taken back on success, so attempts made all at once are limited too.
        for counter, most in counters.items():
            if self._stored.count(counter, 1, end) > most:
                raise TooManyLoginsError(end - now)
        account = self._stored.get("account", name) if _NAME.fullmatch(name) else None
        if not is_password(password, account.password_hash if account else "") or account is None:
            raise LoginError("The name or the password is wrong.")
        for counter in counters:
            self._stored.count(counter, -1, end)
        return self._issue("session", account, SESSION_SECONDS)

    def create_link(self) -> str:
        """The secret of a login link that works once, within the hour."""
        return self._issue("link", _credential("link", "", LINK_USER), LINK_SECONDS)

    def follow_link(self, secret: str) -> str:
        """The secret of a new session."""
        link = self._stored.get("link", digest(secret))
        if link is None or not self._stored.remove("link", link.key):
            raise LoginError(
                "This login link has been used or is too old. Start the server again for a new one."
            )
        return self._issue("session", link, SESSION_SECONDS)

    def _issue(self, kind: Kind, holder: Credential, seconds: int) -> str:
        self._stored.clear_expired()
        secret = new_secret()
        self._stored.put(replace(holder, kind=kind, key=digest(secret), expires=int(time.time()) + seconds))
        return secret

    def log_out(self, session: str) -> None:
        if self._stored.get("session", digest(session)):
            self._stored.remove("session", digest(session))

    def by_session(self, secret: str) -> StaffMember | None:
        session = self._stored.get("session", digest(secret))
        if session is None or session.name == LINK_USER:
            return _member(session) if session else None
        account = self._stored.get("account", session.name)
        return _member(account) if account and account.password_hash == session.password_hash else None

    def by_token(self, secret: str) -> StaffMember | None:
        token = self._stored.get("token", digest(secret))
        return _member(token) if token else None
