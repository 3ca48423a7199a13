from .digests import encode


class SignupError(Exception):
    pass


def register_member(db, email: str, password: str) -> int:
    email = email.strip().lower()
    if len(password) < 12:
        raise SignupError("Choose a password of 12 characters or more")
    stored = encode(password)
    with db:
        cursor = db.execute("INSERT INTO members (email, password) VALUES (?, ?)", (email, stored))
    return cursor.lastrowid
