import secrets

from .grants import find_grant, mark_used


class InvalidGrant(Exception):
    pass


def redeem_code(conn, tokens, client, code: str, redirect_uri: str) -> dict:
    grant = find_grant(conn, code)
    if grant is None or grant.client_id != client.id or grant.redirect_uri != redirect_uri:
        raise InvalidGrant
    mark_used(conn, grant.id)
    token = secrets.token_urlsafe(32)
    tokens.save(token, user_id=grant.user_id, scope=grant.scope, seconds=3600)
    return {"access_token": token, "token_type": "Bearer", "expires_in": 3600}
