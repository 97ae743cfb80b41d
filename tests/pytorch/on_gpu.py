"""Runs every feature of the embedded script on this machine's GPU, CUDA or ROCm, without haloprobe.

Each runs twice: as it is, when every error must be within its tolerance, and with one wrong
element planted in each result, when none may be. Run it as `python3 tests/pytorch/on_gpu.py`.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

WRAPPER = Path(__file__).resolve().with_name("wrapper.py")
SCRIPT = WRAPPER.parents[2] / "src/workload/torch/features.py"
# The slowest goes first.
FEATURES = ["compile", "fp32", "fp16", "bf16", "conv", "attention", "flash", "memory"]
MARK = "haloprobe-reply "


def ask(step: str, planted: bool = False) -> Any:
    variables = {**os.environ, "PLANT": f"wrong:{step}", "TORCHINDUCTOR_COMPILE_THREADS": "1"}
    if step == "flash":
        variables["TORCH_ROCM_AOTRITON_ENABLE_EXPERIMENTAL"] = "1"
    command = [sys.executable, *([str(WRAPPER)] if planted else []), str(SCRIPT), step]
    ran = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=300)
    if ran.returncode != 0 or MARK not in ran.stdout:
        return {"died": ran.returncode, "stderr": ran.stderr[-2000:]}
    return json.loads(ran.stdout.rpartition(MARK)[2])


def is_as_expected(feature: str, planted: bool, reply: Any) -> bool:
    label = f"{feature:10} {'planted' if planted else 'as it is':9}"
    if "measured" not in reply:
        print(f"BAD  {label} {reply}")
        return False
    outcomes = []
    for each in reply["measured"]["comparisons"]:
        error = float("inf") if each["error"] is None else each["error"]
        outcomes.append((error <= each["tolerance"]) != planted)
        figures = f"error {error:.2e}, tolerance {each['tolerance']:.2e}"
        print(f"{'ok ' if outcomes[-1] else 'BAD'}  {label} {each['name']:16} {figures}")
    return bool(outcomes) and all(outcomes)


def main() -> int:
    survey = ask("gpu")
    print(survey)
    if not survey.get("surveyed", {}).get("gpus"):
        print("FAILED: torch sees no GPU")
        return 1
    cases = [(feature, planted) for feature in FEATURES for planted in (False, True)]
    with ThreadPoolExecutor(min(6, os.cpu_count() or 1)) as pool:
        replies = pool.map(lambda case: ask(*case), cases)
        outcomes = [is_as_expected(*case, reply) for case, reply in zip(cases, replies)]
    print("PASSED" if all(outcomes) else "FAILED")
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
