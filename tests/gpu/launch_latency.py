VERIFIED = ["--contexts 2"]
FAULTED = ["--contexts 1"]
SANITIZED = ["--contexts 1"]
