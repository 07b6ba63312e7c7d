# `tuned` has tiles 120 pixels wide, so these fall short of one, fill some and overhang others.
VERIFIED = [
    *(f"--variant plain --size {size}" for size in ("32x32", "1001x333")),
    *(f"--variant tuned --size {size}" for size in ("32x32", "121x33", "240x80", "1001x333")),
    # Many laps of the clip, so that every buffer is reused while its neighbours are in flight.
    "--variant tuned --size 1080p --min-time 0.05",
    "--variant tuned --size 4k",
]
FAULTED = ["--variant tuned --size 250x70"]
SANITIZED = ["--variant plain --size 37x33", "--variant tuned --size 121x33"]
