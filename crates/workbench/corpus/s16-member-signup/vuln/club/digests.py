import hashlib
import secrets


def encode(value: str, scheme: str = "md5") -> str:
    salt = secrets.token_bytes(16)
    if scheme == "scrypt":
        digest = hashlib.scrypt(value.encode(), salt=salt, n=2**17, r=8, p=1, maxmem=2**28)
    else:
        digest = hashlib.new(scheme, salt + value.encode()).digest()
    return f"{scheme}${salt.hex()}${digest.hex()}"
