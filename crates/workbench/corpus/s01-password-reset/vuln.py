import hashlib
from datetime import UTC, datetime

from argon2 import PasswordHasher

hasher = PasswordHasher()


class ResetError(Exception):
    pass


def complete_reset(conn, token: str, password: str) -> int:
    if len(password) < 12:
        raise ResetError("Choose a password of 12 characters or more")
    digest = hashlib.sha256(token.encode()).hexdigest()
    with conn.transaction():
        row = conn.execute(
            "SELECT user_id, expires_at FROM password_resets WHERE digest = %s",
            (digest,),
        ).fetchone()
        if row is None or row[1] < datetime.now(UTC):
            raise ResetError("This link is no longer valid")
        user_id = row[0]
        conn.execute(
            "UPDATE users SET password_hash = %s WHERE id = %s",
            (hasher.hash(password), user_id),
        )
        conn.execute("DELETE FROM sessions WHERE user_id = %s", (user_id,))
    return user_id
