//! The symbols by which a program asks NVIDIA's and AMD's drivers for a laptop's faster GPU.

/// Only the program's own exports are looked at, so the symbols must be in the game's crate. Both
/// Microsoft's linker and GNU's take options from the section `.drectve`.
#[doc(hidden)]
#[macro_export]
macro_rules! __discrete_gpu_symbols {
    () => {
        const _: () = {
            // SAFETY: no library defines either name, and the section holds only the linker's options.
            #[unsafe(export_name = "NvOptimusEnablement")]
            #[used]
            static NVIDIA: u32 = 1;
            #[unsafe(export_name = "AmdPowerXpressRequestHighPerformance")]
            #[used]
            static AMD: u32 = 1;
            #[unsafe(link_section = ".drectve")]
            #[used]
            static EXPORTS: [u8; 84] =
                *b" -export:NvOptimusEnablement,data -export:AmdPowerXpressRequestHighPerformance,data ";
        };
    };
}
