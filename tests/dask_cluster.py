"""A scheduler and workers on loopback, started as users start them."""

import datetime
import json
import os
import subprocess
import sys
import time

DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder, workers, environment=None):
        self.environment = os.environ | (environment or {})
        self._folder, self._count, self._processes = folder, workers, []
        self._protocol = ["--protocol", "tls" if environment else "tcp"]

    def __enter__(self):
        try:
            file = self._folder / "scheduler.json"
            self._start("scheduler", "--port", "0", "--scheduler-file", file)
            self._await(lambda: file.exists() and file.read_text().endswith("}"))
            self.address = json.loads(file.read_text())["address"]
            # With no nanny, a worker that is killed stays dead.
            options = ["--nthreads", "1", "--no-nanny", "--local-directory", self._folder]
            self.workers = [
                self._start("worker", self.address, *options) for _ in range(self._count)
            ]
            self._await(lambda: self._log().count("Registered to") == self._count)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in reversed(self._processes):
            process.kill()
            process.wait()

    def _start(self, *arguments):
        with (self._folder / "dask.log").open("a") as log:
            command = [*DASK, *arguments, *LOOPBACK, *self._protocol]
            self._processes.append(subprocess.Popen(command, stderr=log, env=self.environment))
        return self._processes[-1]

    def _log(self):
        return (self._folder / "dask.log").read_text()

    def _await(self, ready):
        deadline = time.monotonic() + 120
        while not ready():
            alive = all(process.poll() is None for process in self._processes)
            assert alive and time.monotonic() < deadline, self._log()
            time.sleep(0.05)


def tls_settings(folder):
    """Dask's variables for one self-signed certificate that all parties share."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    path = folder / "tls.pem"
    path.write_bytes(private + builder.sign(key, hashes.SHA256()).public_bytes(pem))
    names = ["CA_FILE", "SCHEDULER__CERT", "WORKER__CERT", "CLIENT__CERT"]
    return {f"DASK_DISTRIBUTED__COMM__TLS__{name}": str(path) for name in names}
