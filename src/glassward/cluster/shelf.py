"""Checkpoints, in a place that outlives the node that wrote them."""

from dataclasses import dataclass

from pyarrow import fs


@dataclass(frozen=True)
class Shelf:
    place: str
    """A folder that every node can reach: a path or a URL."""

    def get(self, name: str) -> bytes | None:
        store, folder = fs.FileSystem.from_uri(self.place)
        if not store.get_file_info(f"{folder}/{name}").is_file:
            return None
        with store.open_input_stream(f"{folder}/{name}") as file:
            return file.read()

    def put(self, name: str, content: bytes) -> None:
        store, folder = fs.FileSystem.from_uri(self.place)
        with store.open_output_stream(f"{folder}/{name}.part") as file:
            file.write(content)
        store.move(f"{folder}/{name}.part", f"{folder}/{name}")
