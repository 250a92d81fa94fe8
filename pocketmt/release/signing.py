"""Ed25519 signing keys. Settings and records hold a key's path; only this module reads the file."""

import base64
import os
from pathlib import Path

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from pocketmt.errors import InputError


class SigningKey:
    """A private key. Public keys and signatures are in Base64."""

    def __init__(self, private: Ed25519PrivateKey) -> None:
        self._private = private
        self.public = base64.b64encode(private.public_key().public_bytes_raw()).decode()

    @classmethod
    def create(cls, path: Path) -> "SigningKey":
        """Write a new key as PEM, readable by its owner alone. It never replaces a file."""
        private = Ed25519PrivateKey.generate()
        pem = private.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        if os.path.lexists(path):
            raise InputError(f"{path} exists, and a key is never replaced. Choose another name.")
        try:
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with os.fdopen(
                os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb"
            ) as file:
                file.write(pem)
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}.") from error
        return cls(private)

    @classmethod
    def read(cls, path: Path) -> "SigningKey":
        """Read a key's file. Raises `InputError` if it is missing or holds something else."""
        try:
            private = serialization.load_pem_private_key(path.read_bytes(), password=None)
        except OSError as error:
            raise InputError(f"The signing key {path} cannot be read: {error.strerror}.") from error
        except (ValueError, TypeError, UnsupportedAlgorithm):
            private = None  # The library's message may quote the file.
        if not isinstance(private, Ed25519PrivateKey):
            raise InputError(
                f"{path} is not an unencrypted Ed25519 private key in PEM, such as "
                "`pocketmt releases keygen` makes."
            )
        return cls(private)

    def sign(self, message: bytes) -> str:
        """The message's signature, which is the same each time."""
        return base64.b64encode(self._private.sign(message)).decode()

    def has_signed(self, message: bytes, signature: str) -> bool:
        """Whether this key made the signature."""
        try:
            self._private.public_key().verify(base64.b64decode(signature), message)
        except (InvalidSignature, ValueError):
            return False
        return True
