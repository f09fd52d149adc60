"""``stillwood export``."""

from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path

from stillwood._command.messages import in_our_terms
from stillwood._command.writing import check_outputs
from stillwood._estimator import load
from stillwood._whole_file import whole_file
from stillwood.export import to_c, to_onnx


def run(options: Namespace) -> None:
    kind = Path(options.output).suffix.lower()
    if kind not in (".c", ".onnx"):
        raise ValueError(f"--output must name a .c or an .onnx file; got {options.output}")
    if kind == ".onnx" and not find_spec("onnx"):
        raise ValueError("an .onnx file needs the onnx package: pip install onnx")
    check_outputs([options.output], [options.model])
    model, dtype = load(options.model), {"dtype": options.dtype} if options.dtype else {}
    with in_our_terms():
        if kind == ".c":
            content = to_c(model, options.name, **dtype).encode()
        else:
            content = to_onnx(model, **dtype).SerializeToString()
    with whole_file(options.output) as file:
        file.write(content)
    print(f"Wrote {options.output}.")
