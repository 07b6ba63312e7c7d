# CUB sorts a few thousand keys in one block, and more in several passes.
VERIFIED = [
    *(f"--variant plain --size {size}" for size in (1, 257, 100003)),
    *(f"--variant tuned --size {size}" for size in (1, 257, 3000001)),
    # Longer than any particle's life, with several sorts in flight.
    "--variant tuned --size 100003 --min-time 0.05",
]
FAULTED = ["--variant tuned --size 20011"]
SANITIZED = ["--variant plain --size 301", "--variant tuned --size 10007"]
