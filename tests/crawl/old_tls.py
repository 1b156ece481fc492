"""A TLS 1.2 server from before RFC 5746, which OpenSSL cannot be made to imitate."""

import hashlib
import hmac
import os
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, x25519
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

VERSION = b"\3\3"
CHANGE_CIPHER, HANDSHAKE, DATA = b"\x14", b"\x16", b"\x17"
ECDHE_ECDSA_AES128_GCM, X25519, ECDSA_SHA256 = b"\xc0\x2b", b"\0\x1d", b"\4\3"


def sized(data, width):
    return len(data).to_bytes(width) + data


def derive(secret, seed, size):
    out, link = b"", seed
    while len(out) < size:
        link = hmac.digest(secret, link, "sha256")
        out += hmac.digest(secret, link + seed, "sha256")
    return out[:size]


class _Handler(StreamRequestHandler):
    timeout = 20

    def read(self):
        return self.rfile.read(int.from_bytes(self.rfile.read(5)[3:]))

    def write(self, kind, data):
        self.wfile.write(kind + VERSION + sized(data, 2))

    def greet(self, randoms, share):
        blobs = self.server.certificate.cert_chain_pems
        chain = [x509.load_pem_x509_certificate(blob.bytes()) for blob in blobs]
        chain = b"".join(sized(each.public_bytes(serialization.Encoding.DER), 3) for each in chain)
        pem = self.server.certificate.private_key_pem.bytes()
        offer = b"\3" + X25519 + sized(share.public_key().public_bytes_raw(), 1)
        key = serialization.load_pem_private_key(pem, None)
        signature = key.sign(randoms + offer, ec.ECDSA(hashes.SHA256()))
        messages = {
            2: VERSION + randoms[32:] + b"\0" + ECDHE_ECDSA_AES128_GCM + b"\0",  # no extension
            11: sized(chain, 3),
            12: offer + ECDSA_SHA256 + sized(signature, 2),
            14: b"",
        }
        return b"".join(bytes([kind]) + sized(body, 3) for kind, body in messages.items())

    def handle(self):
        said = self.read()
        randoms, share = said[6:38] + os.urandom(32), x25519.X25519PrivateKey.generate()
        self.write(HANDSHAKE, greeting := self.greet(randoms, share))
        theirs = self.read()
        shared = share.exchange(x25519.X25519PublicKey.from_public_bytes(theirs[5:]))
        master = derive(shared, b"master secret" + randoms, 48)
        keys = derive(master, b"key expansion" + randoms[32:] + randoms[:32], 40)

        def receive(kind, number):
            data = self.read()
            head = number.to_bytes(8) + kind + VERSION + (len(data) - 24).to_bytes(2)
            return AESGCM(keys[:16]).decrypt(keys[32:36] + data[:8], data[8:], head)

        def send(kind, number, data):
            count = number.to_bytes(8)
            head = count + kind + VERSION + len(data).to_bytes(2)
            self.write(kind, count + AESGCM(keys[16:32]).encrypt(keys[36:] + count, data, head))

        self.read()
        digest = hashlib.sha256(said + greeting + theirs + receive(HANDSHAKE, 0)).digest()
        self.write(CHANGE_CIPHER, b"\1")
        send(HANDSHAKE, 0, b"\x14" + sized(derive(master, b"server finished" + digest, 12), 3))
        self.server.seen.append(receive(DATA, 1))
        send(DATA, 1, self.server.answer)


class OldTlsSite(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, answer, certificate):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.certificate, self.seen = answer, certificate, []
        self.url = f"https://127.0.0.1:{self.server_address[1]}"
        Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def handle_error(self, request, address):
        """Clients hang up on purpose here."""

    def close(self):
        self.shutdown()
        self.server_close()
