//! On Linux the desktop chooses the GPU when it starts a program.

#[doc(hidden)]
#[macro_export]
macro_rules! __discrete_gpu_symbols {
    () => {};
}
