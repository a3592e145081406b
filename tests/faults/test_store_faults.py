"""The stores on disk under kills, damage, a full disk and other processes."""

import os
import subprocess
import sys
import textwrap
import time
from contextlib import contextmanager

import pytest

from vatmine.errors import DamageError, StorageError
from vatmine.storage.backends import STORES, open_storage

MB = 1 << 20
pytestmark = [pytest.mark.slow, pytest.mark.parametrize("name", [name for name in STORES if name != "memory"])]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits and permissions")
linux = pytest.mark.skipif(sys.platform != "linux", reason="measures through /proc")


@contextmanager
def child(name, folder, body):
    head = "import os, sys\nfrom vatmine.storage.backends import open_storage\nname, folder = sys.argv[1:]\n"
    command = [sys.executable, "-uc", head + textwrap.dedent(body), name, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def page_number(i):
    return bytes([i % 251]) * (50, 200_000, 5 * MB)[i % 3]


def filled(name, folder):
    with open_storage(name, folder) as store:
        store.put("good", b"g" * 100)
        store.put("bad", b"needle" * 50_000)
        store.commit(b"manifest")


def holding(folder, needle):
    return next(path for path in folder.rglob("*") if path.is_file() and needle in path.read_bytes())


def flip(path, needle):
    data = bytearray(path.read_bytes())
    data[data.index(needle) + 2] ^= 4
    path.write_bytes(data)


def test_a_kill_keeps_the_last_commit_and_leaves_no_torn_page(name, tmp_path):
    writer = """
        store = open_storage(name, folder)
        for i in range(int(store.manifest() or -1) + 1, 10**6):
            store.delete([str(i)])
            store.put(str(i), bytes([i % 251]) * (50, 200_000, 5 << 20)[i % 3])
            store.commit(b"%d" % i)
            print(i)
            store.delete([str(i - 3)])
    """
    for delay in (0, 0.004, 0.015):
        with child(name, tmp_path, writer) as process:
            promised = [int(process.stdout.readline()) for _ in range(2)][-1]
            time.sleep(delay)
        with open_storage(name, tmp_path, writable=False) as store:
            last = int(store.manifest())
            assert last >= promised
            assert {str(i) for i in range(max(last - 2, 0), last + 1)} <= set(store.keys())
            assert all(bytes(store.get(key)) == page_number(int(key)) for key in store.keys())


def test_a_reader_follows_a_writer_in_another_process(name, tmp_path):
    writer = """
        store = open_storage(name, folder, durable=False)
        for i, size in enumerate([1, 70 << 20]):  # the second outgrows LMDB's first map
            store.put(str(i), bytes(size))
            store.commit(b"%d" % i)
            input("committed\\n")
    """
    with child(name, tmp_path, writer) as process:
        process.stdout.readline()
        with open_storage(name, tmp_path, writable=False) as store:
            assert (store.manifest(), store.get("0")) == (b"0", b"\0")
            print(file=process.stdin, flush=True)
            process.stdout.readline()
            assert (store.manifest(), len(store.get("1"))) == (b"1", 70 * MB)


def test_a_flipped_bit_is_found(name, tmp_path):
    filled(name, tmp_path)
    flip(holding(tmp_path, b"needle"), b"needle")
    flip(tmp_path / "store.manifest", b"manifest")
    with open_storage(name, tmp_path, writable=False) as store:
        assert store.get("good") == b"g" * 100
        with pytest.raises(DamageError, match="page bad"):
            store.get("bad")
        with pytest.raises(DamageError, match="manifest"):
            store.manifest()


def test_a_flipped_bit_in_the_structure_never_gives_wrong_bytes_or_a_crash(name, tmp_path):
    with open_storage(name, tmp_path) as store:
        store.put("page", b"needle" * 2000)
        store.commit(b"")
    path = holding(tmp_path, b"needle")
    data, found = path.read_bytes(), 0
    for at in [at for at, byte in enumerate(data) if byte not in b"nedl\0"][:150]:
        path.write_bytes(data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :])
        try:
            with open_storage(name, tmp_path, writable=False) as store:
                assert bytes(store.get("page")) == b"needle" * 2000
        except StorageError:
            found += 1
    assert found


@pytest.mark.parametrize("left", [0, 10, 9000, -1])
def test_a_truncated_file_is_found(name, left, tmp_path):
    filled(name, tmp_path)
    path = holding(tmp_path, b"needle")
    os.truncate(path, left % path.stat().st_size)
    with pytest.raises(DamageError), open_storage(name, tmp_path) as store:
        store.get("bad")


@posix
def test_a_full_disk_is_a_clear_error_and_loses_nothing(name, tmp_path):
    import resource

    filled(name, tmp_path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with open_storage(name, tmp_path) as store:
        resource.setrlimit(resource.RLIMIT_FSIZE, (MB, limits[1]))
        try:
            with pytest.raises(StorageError, match="the disk is full"):
                store.put("big", bytes(6 * MB))
            with pytest.raises(StorageError, match="the disk is full"):
                store.commit(bytes(2 * MB))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert (store.manifest(), sorted(store.keys())) == (b"manifest", ["bad", "good"])
        store.put("big", bytes(6 * MB))
        assert len(store.get("big")) == 6 * MB


@posix
@pytest.mark.skipif(hasattr(os, "getuid") and os.getuid() == 0, reason="root may write anywhere")
def test_a_read_only_folder_opens_for_reading(name, tmp_path):
    filled(name, tmp_path)
    paths = [tmp_path, *tmp_path.rglob("*")]
    try:
        for path in paths:
            path.chmod(0o555)
        with open_storage(name, tmp_path, writable=False) as store:
            assert (store.manifest(), store.get("good")) == (b"manifest", b"g" * 100)
        with pytest.raises(StorageError, match="cannot write"), open_storage(name, tmp_path) as store:
            store.put("new", b"")
    finally:
        for path in paths:
            path.chmod(0o755)


@linux
def test_resident_memory_does_not_follow_the_size(name, tmp_path):
    body = """
        from vatmine.buffer import system
        system.pin_allocator()
        page, store = os.urandom(1 << 20), open_storage(name, folder, durable=False)
        store.put("first", page)
        before = system.peak_resident()
        for i in range(100):
            store.put(str(i), page)
        assert sum(len(store.get(key)) for key in store.keys()) == 101 << 20
        store.delete(store.keys())
        print(system.peak_resident() - before)
    """
    with child(name, tmp_path, body) as process:
        assert int(process.stdout.readline()) < 12 * MB
