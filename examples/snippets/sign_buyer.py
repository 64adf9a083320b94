import base64
import hmac
import json
import os
import time


def base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def sign_buyer(customer_id: str, name: str) -> str:
    """Vouches for a customer who is logged in at the shop."""
    header = {"alg": "HS256", "typ": "JWT"}
    claims = {"sub": customer_id, "name": name, "aud": "doorbuster", "exp": int(time.time()) + 7200}
    signed = ".".join(base64url(json.dumps(part).encode()) for part in (header, claims))
    secret = os.environ["DOORBUSTER_BUYER_SECRET"].encode()
    return f"{signed}.{base64url(hmac.digest(secret, signed.encode(), 'sha256'))}"
