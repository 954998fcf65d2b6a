import os

# The stock components install the module file's wheel with pip, which must not ask an index.
os.environ.update(PIP_NO_INDEX="1", PIP_DISABLE_PIP_VERSION_CHECK="1", NO_GCE_CHECK="true")
