"""The native functions, by family. `fullpass` itself exports them all."""
