from pathlib import Path

LEGACY_LOCALE = {"PYTHONIOENCODING": "gbk", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
# Python 3.11 reads an editable install's path in the locale's encoding, and does not start if it cannot.
if str(Path(__file__).resolve()).isascii():
    LEGACY_LOCALE["LC_ALL"] = "C"
