from flask import abort


def spend_credits(db, user_id: int, count: int) -> None:
    changed = db.execute(
        "UPDATE users SET credits = credits - ? WHERE id = ? AND credits >= ?",
        (count, user_id, count),
    ).rowcount
    if not changed:
        abort(403, "Not enough credits")


def enqueue(db, user_id: int, name: str) -> int:
    return db.execute("INSERT INTO jobs (user_id, name) VALUES (?, ?)", (user_id, name)).lastrowid
