import ipaddress
import ssl
import urllib.request
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from arrs.client import Client
from arrs.errors import ConfigurationError, NotFoundError, UnavailableError
from arrs.serving import metrics
from arrs.settings import Settings, load_settings
from tests.system import System


@pytest.fixture
def tls(tmp_path):
    """A certificate for 127.0.0.1 that is its own authority."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False
        )
        .add_extension(x509.BasicConstraints(True, None), True)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    (tmp_path / "cert.pem").write_bytes(certificate.public_bytes(pem))
    (tmp_path / "key.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return {
        "tls_cert": tmp_path / "cert.pem",
        "tls_key": tmp_path / "key.pem",
        "tls_ca": tmp_path / "cert.pem",
    }


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("ARRS_HOST", "0.0.0.0", "needs ARRS_TLS_CERT"),
        ("ARRS_HOST", "::", "needs ARRS_TLS_CERT"),
        ("ARRS_NATS_URL", "nats://127.0.0.1:4222,nats://broker.invalid:4222", "must be tls://"),
        ("ARRS_JOB_SECONDS", "soon", "ARRS_JOB_SECONDS"),
    ],
)
def test_unsafe_or_bad_settings_are_refused_before_anything_listens(monkeypatch, name, value, message):
    monkeypatch.setenv(name, value)
    with pytest.raises(ConfigurationError, match=message):
        load_settings()


def test_a_service_with_a_certificate_speaks_only_tls(tmp_path, tls):
    with System(tmp_path) as system:
        system.start("acquisition", **tls)
        with pytest.raises(UnavailableError):
            system.client.status("f" * 20)
        (system.settings.credentials_folder / "ca.pem").write_bytes(tls["tls_ca"].read_bytes())
        with pytest.raises(NotFoundError):
            Client(system.settings.credentials_folder).status("f" * 20)
        assert (
            system.metric("acquisition", "arrs_certificate_expiry_timestamp_seconds", file="certificate") > 0
        )


def test_metrics_beyond_loopback_need_a_client_certificate(tls, monkeypatch):
    monkeypatch.setattr(metrics, "is_loopback", lambda _: False)
    url = f"https://127.0.0.1:{metrics.serve_metrics(Settings(**tls), 'fusion', 0)}"
    context = ssl.create_default_context(cafile=tls["tls_ca"])
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
    )
    with pytest.raises(OSError):
        opener.open(url)
    context.load_cert_chain(tls["tls_cert"], tls["tls_key"])
    assert b"arrs_certificate_expiry" in opener.open(url).read()
