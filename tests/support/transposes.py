"""The transpose variants that every back end has, beside `tuned`."""

CLASSIC = (
    "copy",
    "shared-copy",
    "naive",
    "coalesced",
    "padded",
    "coarse-grained",
    "fine-grained",
    "diagonal",
)
