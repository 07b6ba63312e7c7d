VERIFIED = [
    "--operation ibcast --size 8",
    "--operation iallreduce --size 100008",
    "--operation ialltoall --size 4104 --sweep",
    "--operation ibarrier",
    "--operation test-background",
]
FAULTED = ["--operation iallgather --size 4104"]
# Only the first rank uses the GPU.
SANITIZED = ["--operation iallreduce --size 8 --ranks 1"]
