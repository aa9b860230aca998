import os

# The tests already fill every core, and so would the idle threads of each kernel's BLAS.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
