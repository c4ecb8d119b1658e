import os
import sys

from youju.hooks.resident.server import Resident

Resident(sys.argv[1]).serve()
os._exit(0)  # a thread that hangs must not keep the process
