"""Other systems' forms of a fitted transform. `FittedTransform.export` writes them."""
