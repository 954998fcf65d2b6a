"""Running on other machines: `fullpass.runners.beam` and `fullpass.runners.spark`."""

__all__: list[str] = []
