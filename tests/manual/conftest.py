"""Small stand-ins for the downloads that the manual assumes."""

import hashlib
import shutil
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from glassward.fetching.catalogue import DATA_SETS


@pytest.fixture(scope="session")
def mirror_2012(real_data, tmp_path_factory):
    """The address of a local PhysioNet whose three sets hold 600 real stays between them."""
    root, source = tmp_path_factory.mktemp("mirror"), real_data / "physionet2012"
    (folder := root / DATA_SETS["physionet2012"].folder).mkdir(parents=True)
    header, *outcomes = (source / "Outcomes-a.txt").read_text().splitlines()
    for number, name in enumerate("abc"):
        rows = sorted(outcomes)[number:600:3]
        (folder / f"Outcomes-{name}.txt").write_text("\n".join([header, *rows, ""]))
        with tarfile.open(folder / f"set-{name}.tar.gz", "w:gz") as archive:
            for record in (f"{row.split(',')[0]}.txt" for row in rows):
                archive.add((source / "set-a" / record).resolve(), f"set-{name}/{record}")
    sums = [f"{hashlib.sha256(f.read_bytes()).hexdigest()} {f.name}\n" for f in folder.iterdir()]
    (folder / "SHA256SUMS.txt").write_text("".join(sums))
    handler = partial(SimpleHTTPRequestHandler, directory=root)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="session")
def records_2019(real_data, tmp_path_factory):
    """300 records of each hospital, a third of them septic, in the folders that `fetch` makes."""
    root = tmp_path_factory.mktemp("2019")
    for name in DATA_SETS["physionet2019"].records:
        (folder := root / name).mkdir(parents=True)
        wanted = {"0": 200, "1": 100}
        for record in sorted((real_data / "physionet2019" / folder.name).glob("*.psv"))[:4000]:
            if wanted[label := record.read_text().rstrip()[-1]]:
                wanted[label] -= 1
                shutil.copy(record, folder)
    return root
