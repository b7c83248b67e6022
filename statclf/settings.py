"""The current values of `options()`."""

import os
from dataclasses import dataclass


@dataclass
class Settings:
    digits: int = 7
    width: int = 80
    scipen: int = 0
    show_signif_stars: bool = True
    collate: str = "en"
    threads: int = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


settings = Settings()
