CLASSIC = ("aos", "soa", "ftz", "tiled", "unrolled")

# `tuned` pairs groups of 512 bodies, and odd and even numbers of groups take different paths.
VERIFIED = [
    *(f"--variant {variant} --size 10007" for variant in CLASSIC),
    *(f"--variant tuned --size {size}" for size in (1, 513, 1536, 100003)),
    "--variant tiled --size 1",
    # Large enough to be cut into several launches.
    "--variant aos --size 900001 --steps 1",
    "--variant tuned --size 1500001",
]
FAULTED = ["--variant soa --size 5000", "--variant tuned --size 5000"]
SANITIZED = [
    *(f"--variant {variant} --size 301 --steps 1" for variant in ("aos", "ftz", "unrolled")),
    "--variant tuned --size 1601",
]
