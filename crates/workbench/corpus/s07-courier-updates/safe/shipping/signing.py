import hmac
import time

TOLERANCE_SECONDS = 300


def check_signature(key: bytes, body: bytes, headers) -> bool:
    sent_at = headers.get("X-Timestamp", "")
    if not sent_at.isdecimal() or abs(time.time() - int(sent_at)) > TOLERANCE_SECONDS:
        return False
    expected = hmac.new(key, sent_at.encode() + b"." + body, "sha256").hexdigest()
    return hmac.compare_digest(expected.encode(), headers.get("X-Signature", "").encode())
