import io
import subprocess
import sys
from unittest.mock import mock_open, patch

from shop import till


def test_data():
    assert till.load("data/prices.csv") == {"apple": 3, "pear": 5}


def test_files(tmp_path):
    (tmp_path / "in.csv").write_text("fig,7\n")
    till.save(str(tmp_path / "out.txt"), list(till.load(str(tmp_path / "in.csv")).values()))
    assert (tmp_path / "out.txt").read_text() == "17"


def test_path_object(tmp_path):
    till.save(tmp_path / "out.txt", [1])
    assert (tmp_path / "out.txt").read_text() == "11"


def test_mock_open():
    with patch("builtins.open", mock_open(read_data="kiwi,2\n")):
        assert till.load("nowhere") == {"kiwi": 2}


def test_patched_library():
    with patch("random.randint", return_value=4) as randint:
        assert till.lucky_price(9) == 5
    randint.assert_called_once_with(1, 9)


def test_patched_function(capsys):
    with patch("shop.till.total", return_value=99), patch("builtins.input", return_value="1"):
        till.ask()
    assert capsys.readouterr().out == "99\n"


def test_stdin(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("5\n"))
    till.ask()
    assert capsys.readouterr().out == "price? 15\n"


def test_program():
    command = [sys.executable, "-m", "shop.till"]
    assert subprocess.check_output(command, input="2\n", text=True) == "price? 12\n"
