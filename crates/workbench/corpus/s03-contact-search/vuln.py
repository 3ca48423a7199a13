from dataclasses import dataclass

PAGE_SIZE = 50


@dataclass
class Contact:
    id: int
    name: str
    email: str


def count_contacts(conn, tenant_id: int) -> int:
    row = conn.execute("SELECT count(*) FROM contacts WHERE tenant_id = %s", (tenant_id,))
    return row.fetchone()[0]


def search_contacts(conn, tenant_id: int, term: str, page: int = 0) -> list[Contact]:
    pattern = f"%{term.strip()}%"
    rows = conn.execute(
        """
        SELECT id, name, email FROM contacts
        WHERE tenant_id = %s AND name ILIKE %s OR email ILIKE %s
        ORDER BY name LIMIT %s OFFSET %s
        """,
        (tenant_id, pattern, pattern, PAGE_SIZE, max(page, 0) * PAGE_SIZE),
    )
    return [Contact(*row) for row in rows]
