import hashlib

from psycopg.rows import namedtuple_row


def find_grant(conn, code: str):
    digest = hashlib.sha256(code.encode()).hexdigest()
    cursor = conn.cursor(row_factory=namedtuple_row)
    cursor.execute("SELECT * FROM grants WHERE digest = %s AND expires_at > now()", (digest,))
    return cursor.fetchone()


def mark_used(conn, grant_id: int) -> bool:
    cursor = conn.execute(
        "UPDATE grants SET used_at = now() WHERE id = %s AND used_at IS NULL", (grant_id,)
    )
    return cursor.rowcount == 1
