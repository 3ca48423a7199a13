import os

import requests


def download(url: str, timeout: float = 30, public_only: bool = False) -> bytes:
    with requests.Session() as session:
        session.trust_env = False
        if public_only:
            gateway = os.environ["EGRESS_FILTER_URL"]
            session.proxies = {"http": gateway, "https": gateway}
        response = session.get(url, timeout=timeout)
        response.raise_for_status()
        return response.content
