"""textFile and saveAsTextFile, on files as people save them."""

import pytest

LINES = ["naïve", "", "日本語", " spaced ", "", "end"]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_cut_of_a_file_gives_each_line_once(sc, tmp_path, ending, encoding):
    for last in "", ending:
        (tmp_path / "text").write_bytes((ending.join(LINES) + last).encode(encoding))
        for least in 1, 2, 5, 12, 100:
            assert sc.textFile(tmp_path / "text", least).collect() == LINES


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_line_endings_at_the_edge_of_a_read(sc, tmp_path, ending):
    for length in range(2**17 - 3, 2**17 + 1):
        lines = ["x" * length, "", "y" * 2**18, "z"]
        (tmp_path / "text").write_bytes(ending.join(lines).encode())
        assert sc.textFile(tmp_path / "text", 1).collect() == lines


def test_another_encoding_must_be_named(sc, tmp_path):
    (tmp_path / "old.txt").write_bytes("one\ntwo\nthree\ncafé\n".encode("cp1252"))
    with pytest.raises(ValueError, match=r"old\.txt: line 4: the text is not UTF-8.*encoding"):
        sc.textFile(tmp_path / "old.txt").count()
    assert sc.textFile(tmp_path / "old.txt", encoding="windows-1252").collect()[-1] == "café"
    assert sc.textFile(tmp_path / "old.txt", use_unicode=False).collect()[-1] == b"caf\xe9"


def test_an_empty_file_has_no_partitions_and_can_be_saved(sc, tmp_path):
    (tmp_path / "empty").touch()
    lines = sc.textFile(tmp_path / "empty")
    assert (lines.getNumPartitions(), lines.keyBy(len).groupByKey().count()) == (0, 0)
    lines.saveAsTextFile(tmp_path / "out")
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["_SUCCESS"]


def test_a_missing_file_is_named_by_the_action(sc, tmp_path):
    lines = sc.textFile(tmp_path / "absent")
    with pytest.raises(OSError, match="absent: no such file"):
        lines.count()


@pytest.mark.parametrize(
    ("codec", "extension"),
    [(None, ""), ("org.apache.hadoop.io.compress.GzipCodec", ".gz"), ("bzip2", ".bz2"), ("zstd", ".zst")],
)
def test_saved_lines_read_back(sc, tmp_path, codec, extension):
    lines = sc.parallelize(LINES, 8)
    lines.saveAsTextFile(tmp_path / "a,b", codec)
    names = sorted(file.name for file in (tmp_path / "a,b").iterdir())
    assert names == ["_SUCCESS", *(f"part-{n:05}{extension}" for n in range(8))]
    with pytest.raises(OSError, match="already exists"):
        sc.range(3).saveAsTextFile(tmp_path / "a,b")
    assert sc.textFile(tmp_path / "a,b").collect() == LINES
