"""Writes keys.json and rotated.json, and prints tokens by name. Those whose names start with "good" must pass."""

import base64
import hmac
import json
import os
import time
from pathlib import Path

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from jwt.algorithms import RSAAlgorithm

SECRET = os.environ["SEEDBED_JWT_SECRET"]
NOW = int(time.time())
RSA_KEY = rsa.generate_private_key(65537, 2048)
WEAK_KEY = rsa.generate_private_key(65537, 1024)
EC_KEY, OTHER_KEY = ec.generate_private_key(ec.SECP256R1()), ec.generate_private_key(ec.SECP256R1())


def encode(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def jwk(key, kid):
    if isinstance(key, rsa.RSAPrivateKey):
        return {**json.loads(RSAAlgorithm.to_jwk(key.public_key())), "kid": kid}
    point = key.public_key().public_numbers()
    x, y = (encode(number.to_bytes(32, "big")) for number in (point.x, point.y))
    return {"kty": "EC", "crv": "P-256", "x": x, "y": y, "kid": kid}


def token(key=SECRET, algorithm="HS256", headers=None, **changes):
    claims = {"iss": "https://issuer.test", "aud": "app", "sub": "someone", "exp": NOW + 600, **changes}
    return jwt.encode({name: value for name, value in claims.items() if value is not None}, key, algorithm, headers)


def signed_with_the_public_key():
    form = serialization.PublicFormat.SubjectPublicKeyInfo
    public = RSA_KEY.public_key().public_bytes(serialization.Encoding.PEM, form)
    signed = token(headers={"kid": "rsa"}).rpartition(".")[0]
    return f"{signed}.{encode(hmac.digest(public, signed.encode(), 'sha256'))}"


Path("keys.json").write_text(json.dumps({"keys": [jwk(RSA_KEY, "rsa"), jwk(EC_KEY, "ec"), jwk(WEAK_KEY, "weak")]}))
Path("rotated.json").write_text(json.dumps({"keys": [jwk(OTHER_KEY, "ec"), jwk(OTHER_KEY, "next")]}))
TOKENS = {
    "good HS256": token(),
    "good RS256": token(RSA_KEY, "RS256", {"kid": "rsa"}),
    "good ES256": token(EC_KEY, "ES256", {"kid": "ec"}),
    "good with no kid": token(EC_KEY, "ES256"),
    "good with audiences": token(aud=["other", "app"], nbf=NOW, exp=NOW + 600.5),
    "good with client_id": token(aud=None, client_id="app"),
    "client_id of another": token(aud=None, client_id="other"),
    "client_id beside another audience": token(aud="other", client_id="app"),
    "next key": token(OTHER_KEY, "ES256", {"kid": "next"}),
    "unsigned": token(None, "none"),
    "no signature": token().rpartition(".")[0] + ".",
    "another secret": token("x" * 32),
    "another key": token(OTHER_KEY, "ES256", {"kid": "ec"}),
    "weak key": token(WEAK_KEY, "RS256", {"kid": "weak"}),
    "unknown kid": token(RSA_KEY, "RS256", {"kid": "x"}),
    "HS384": token(algorithm="HS384"),
    "PS256": token(RSA_KEY, "PS256", {"kid": "rsa"}),
    "public key as secret": signed_with_the_public_key(),
    "critical extension": token(headers={"crit": ["x"], "x": 1}),
    "expired": token(exp=NOW - 1),
    "no exp": token(exp=None),
    "exp as text": token(exp=str(NOW + 600)),
    "not yet valid": token(nbf=NOW + 600),
    "another issuer": token(iss="https://other.test"),
    "no issuer": token(iss=None),
    "another audience": token(aud="other"),
    "no audience": token(aud=None),
    "no subject": token(sub=None),
}
print(json.dumps(TOKENS))
