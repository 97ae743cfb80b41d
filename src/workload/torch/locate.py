"""Says which folder this Python would import torch from, without importing it."""

import importlib.util
import json
import os


def main() -> None:
    spec = importlib.util.find_spec("torch")
    # A folder that is merely named torch has no origin.
    origin = spec.origin if spec else None
    folder = os.path.dirname(os.path.dirname(origin)) if origin else None
    print("\nhaloprobe-reply " + json.dumps({"located": {"folder": folder}}))


if __name__ == "__main__":
    main()
