import os

# ONNX Runtime reads this as it is imported, here and in the programs that the tests start.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
