"""`tensorflow` and `tensorflow_transform` look-alikes that give their values without them.

```python
from fullpass.compat import tf, tft

def preprocessing_fn(inputs):
    return {"fare": tft.scale_to_z_score(tf.math.log1p(inputs["fare"]))}
```

Each file of `_tf` and `_tft` is one family of functions, which `_registry.export` puts in these
namespaces. `_tensors` holds the tensors that they all work on.
"""

from typing import Any as _Any

from fullpass.compat import _tf as _tf, _tft as _tft
from fullpass.compat._registry import namespace as _namespace

__all__ = ["tf", "tft"]

tf: _Any = _namespace("tf")
tft: _Any = _namespace("tft")
