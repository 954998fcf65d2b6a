//! Feature preprocessing that is fitted over a dataset and applied identically in training and serving.
