"""What `make test-gpu` and `make bench-gpu` share: their options, and finding and building."""

import argparse
import importlib.util
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

from support.kernels import ROOT, Kernel, build, kernel_names


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("kernels", nargs="*", help="the kernels to take (default: all)")
    parser.add_argument("--backend", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--build", type=Path, default=ROOT / "build/gpu", help="where to build")
    parser.add_argument("--no-build", action="store_true", help="use what is in that folder")
    return parser


def load_plan(folder: Path, kernel: str) -> ModuleType:
    """The module that is named after the kernel, with `_` for `-`."""
    path = folder / f"{kernel.replace('-', '_')}.py"
    spec = importlib.util.spec_from_file_location(path.stem, path)
    if not path.exists() or not spec or not spec.loader:
        raise SystemExit(f"{path} is missing: every kernel needs one")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def prepare_kernels(options: argparse.Namespace) -> list[Kernel]:
    def prepare(name: str) -> Kernel:
        folder = options.build.resolve() / name
        if options.no_build:
            return Kernel(name, folder, options.backend)
        return build(name, folder, options.backend)

    try:
        with ThreadPoolExecutor() as pool:
            return list(pool.map(prepare, options.kernels or kernel_names()))
    except AssertionError as failure:
        raise SystemExit(str(failure)) from None
