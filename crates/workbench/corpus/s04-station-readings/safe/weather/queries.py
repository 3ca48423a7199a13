def where(filters: dict) -> tuple[str, list]:
    if not filters:
        return "", []
    terms = [f"{name} = ?" for name in filters]
    return " WHERE " + " AND ".join(terms), list(filters.values())
