"""Stages as a user would write them, some of which misbehave."""

import os
import signal
import time
from pathlib import Path

import sakin


class ShoutingSettings(sakin.StageSettings):
    max_capital_share: float = 0.3


class Shouting(sakin.Stage[ShoutingSettings]):
    Settings = ShoutingSettings
    signals = ("capital_share",)

    def judge(self, document):
        share, limit = sum(map(str.isupper, document.text)) / len(document.text), self.settings.max_capital_share
        signals = {"capital_share": share}
        return sakin.Drop("shouting", share, limit, signals=signals) if share > limit else sakin.Keep(signals=signals)


class FragileSettings(sakin.StageSettings):
    folder: str = ""
    seconds: float = 0  # spent on each page of a crawl


class Fragile(sakin.Stage[FragileSettings]):
    """Does what a document's id tells it to."""

    Settings = FragileSettings

    def judge(self, document):
        order, mark = document.id, Path(self.settings.folder, document.id)
        if Path(self.settings.folder, "mended").exists():
            return sakin.Keep()
        if order.endswith("once"):
            if mark.exists():
                return sakin.Keep()
            mark.touch()
        if order.startswith("raise"):
            raise ValueError(f"cannot handle {document.text}")
        if order.startswith("outage"):
            raise sakin.Unavailable("the service is down")
        if order.startswith("crash"):
            os.kill(os.getpid(), signal.SIGKILL)
        if order.startswith("hang"):
            time.sleep(600)
        if order.startswith("<") and self.settings.seconds:
            time.sleep(self.settings.seconds)
        if order == "wait":
            mark.touch()
            while not mark.with_name("go").exists():
                time.sleep(0.01)
        return sakin.Keep()
