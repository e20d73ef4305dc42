"""Runs the image and validates Deploy/. Usage, as root: unshare --net container.py FOLDER_OF_VALIDATORS"""

import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from harness import TOKEN, eventually, request, run
from image import Image

URL = "http://127.0.0.1:8080"


def test_serves_as_process_one_without_privileges(image: Image, work: Path) -> None:
    with image.serve(image.make_volume(work / "plain")) as container:
        assert request(f"{URL}/v1/users/10000").text == '{"id":10000,"name":"User 10000"}'
        assert "<title>Seedbed</title>" in request(URL, headers={"Accept": "text/html"}).text
        assert request(f"{URL}/v1/_snapshots/users", "HEAD").status == 200
        lines = Path(f"/proc/{container.pid}/status").read_text().splitlines()
        status = {line.split(":")[0]: line.split()[1:] for line in lines}
        assert (status["Uid"], status["NSpid"][-1], status["CapEff"]) == (["10001"] * 4, "1", ["0" * 16])
        assert os.statvfs(f"/proc/{container.pid}/root").f_flag & os.ST_RDONLY


def test_data_survives_a_restart_and_a_backup_restores(image: Image, work: Path) -> None:
    data = image.make_volume(work / "kept")
    with image.serve(data):
        assert request(f"{URL}/v1/countries/FR", "PATCH", '{"name":"Gaul"}').status == 200
        assert image.execute(data, "seedbed", "backup", "--data", "/data", "-o", "/data/copy.db") == 0
    with image.serve(data):
        assert "Gaul" in request(f"{URL}/v1/countries/FR").text
        assert request(f"{URL}/v1/countries/FR", "DELETE").status == 204
    assert image.execute(data, "seedbed", "restore", "/data/copy.db", "--data", "/data") == 0
    with image.serve(data):
        assert "Gaul" in request(f"{URL}/v1/countries/FR").text


def test_it_has_ca_certificates_for_postgres(image: Image, work: Path) -> None:
    assert "BEGIN CERTIFICATE" in (image.root / "etc/ssl/certs/ca-certificates.crt").read_text()


def test_serves_mounted_seeds(image: Image, work: Path) -> None:
    (image.seeds / "birds.json").write_text('[{"name":"Wren"}]')
    with image.serve(image.make_volume(work / "own"), "serve", "/seeds", "--upgrade"):
        assert [collection["name"] for collection in json.loads(request(f"{URL}/v1").text)] == ["birds"]
        assert request(f"{URL}/v1/birds").text == '[{"id":1,"name":"Wren"}]'


def test_health_check_and_sigterm(image: Image, work: Path) -> None:
    data = image.make_volume(work / "health")
    assert not image.is_healthy(data)
    with image.serve(data) as container:
        assert image.is_healthy(data)
        os.kill(container.pid, signal.SIGTERM)
        eventually(lambda: request(f"{URL}/readyz").status, 503)
        assert request(f"{URL}/v1/countries/FR").status == 200
        assert container.launcher.wait(10) == 0


def test_a_kubernetes_volume_gets_a_closed_data_folder(image: Image, work: Path) -> None:
    volume = work / "claim"
    (volume / "lost+found").mkdir(parents=True)
    os.chown(volume, 0, 10001)
    volume.chmod(0o2775)
    with image.serve(volume, variables=("SEEDBED_DATA=/data/seedbed", "SEEDBED_PORT=tcp://seedbed:80")):
        assert request(f"{URL}/v1/countries/FR", "DELETE").status == 204
    assert (volume / "seedbed").stat().st_mode & 0o777 == 0o700


def test_the_dockerfile_is_valid(image: Image, work: Path) -> None:
    # DL3008 wants pinned packages, but Debian drops a version once it is replaced.
    subprocess.check_call([f"{sys.argv[1]}/hadolint", "--ignore", "DL3008", "Dockerfile"])


def test_the_kubernetes_manifests_are_valid(image: Image, work: Path) -> None:
    for name in ["kubernetes", "kubernetes-replicas"]:
        subprocess.check_call([f"{sys.argv[1]}/kubernetes-validate", "--strict", f"Deploy/{name}.yaml"])


def test_the_compose_files_are_valid(image: Image, work: Path) -> None:
    variables = {**os.environ, "SEEDBED_TOKEN": TOKEN, "POSTGRES_PASSWORD": "unused"}
    for name in ["compose", "compose-replicas"]:
        subprocess.check_call(["docker-compose", "--file", f"Deploy/{name}.yaml", "config", "--quiet"], env=variables)


if __name__ == "__main__":
    subprocess.check_call(["ip", "link", "set", "lo", "up"])
    with tempfile.TemporaryDirectory() as folder:
        seeds = Path(folder, "seeds")
        seeds.mkdir()
        with closing(Image("localhost/seedbed", seeds)) as built:
            run([test for name, test in globals().items() if name.startswith("test_")], built, Path(folder))
