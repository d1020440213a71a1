//! With feature `llgl`: finds an installed LLGL, compiles our shim and links both.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "llgl")]
    if let Err(error) = llgl::link() {
        eprintln!("Error: {error:?}");
        std::process::exit(1);
    }
}

#[cfg(feature = "llgl")]
mod llgl {
    use std::collections::BTreeMap;
    use std::path::{Path, PathBuf};
    use std::{env, fs};

    use anyhow::{Context, Result, bail, ensure};

    const ADVICE: &str = "Install LLGL Release-v0.04b with its OpenGL module (see \
        vendor/LLGL/README.md) and, if it is not in a system prefix, set LLGL_DIR to its prefix. \
        Or drop the `llgl` feature: the built-in driver needs no LLGL.";
    const SHIM: [&str; 4] = ["system", "resources", "pipelines", "commands"];

    /// The `key=value` lines that `cpp/find` writes.
    type Install = BTreeMap<String, String>;

    pub fn link() -> Result<()> {
        println!("cargo::rerun-if-env-changed=DOCS_RS");
        println!("cargo::rerun-if-env-changed=LLGL_DIR");
        for path in ["cpp", "src/llgl/ffi.rs", "vendor/LLGL"] {
            println!("cargo::rerun-if-changed={path}");
        }
        if env::var_os("DOCS_RS").is_some() {
            return Ok(());
        }

        let install = find()?;
        let (place, include) = (&install["config"], Path::new(&install["include"]));
        ensure!(
            install.contains_key("LLGL_OpenGL"),
            "the LLGL in {place} has no OpenGL module (target LLGL::LLGL_OpenGL). {ADVICE}"
        );
        ensure!(has_pinned_headers(include), "the LLGL in {place} is not version 0.04b. {ADVICE}");

        cxx_build::bridge("src/llgl/ffi.rs")
            .files(SHIM.map(|name| format!("cpp/{name}.cpp")))
            .include("cpp")
            .flag("-isystem")
            .flag(include)
            .std("c++17")
            .try_compile("cna_llgl_shim")
            .with_context(|| format!("the shim does not compile with the LLGL in {place}"))?;
        link_libraries(&install)
    }

    /// Looks in `LLGL_DIR` if that is set; otherwise in `vendor/LLGL`, then in the system.
    fn find() -> Result<Install> {
        if let Some(prefix) = env::var_os("LLGL_DIR").filter(|value| !value.is_empty()) {
            let install = find_package(Path::new(&prefix))?;
            ensure!(
                install.contains_key("config"),
                "LLGL was not found: no LLGLConfig.cmake under LLGL_DIR={prefix:?}. {ADVICE}"
            );
            return Ok(install);
        }
        let vendor = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("vendor/LLGL");
        let mut searched = String::new();
        for prefix in [vendor.as_path(), Path::new("")] {
            let mut install = find_package(prefix)?;
            match install.remove("searched") {
                Some(prefixes) => searched = prefixes,
                None => return Ok(install),
            }
        }
        bail!(
            "LLGL was not found: LLGL_DIR is not set, and there is no LLGLConfig.cmake under \
             {vendor:?} or the system's prefixes ({searched}). {ADVICE}"
        )
    }

    /// An empty `prefix` means the system's.
    fn find_package(prefix: &Path) -> Result<Install> {
        let mut config = cmake::Config::new("cpp/find");
        let out = config.define("CNA_PREFIX", prefix).build_target("nothing").build();
        let text = fs::read_to_string(out.join("build/found.txt"))?;
        let pairs = text.lines().filter_map(|line| line.split_once('='));
        Ok(pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect())
    }

    /// LLGL's headers carry no version. The pinned ones have the `x11` handle that older ones
    /// lack, and still have `ResetPixelFormat`. `RenderSystem::load` asks the library itself.
    fn has_pinned_headers(include: &Path) -> bool {
        let has = |file: &str, word: &str| {
            fs::read_to_string(include.join(file)).is_ok_and(|text| text.contains(word))
        };
        has("LLGL/Platform/Linux/LinuxNativeHandle.h", "NativeHandleX11")
            && has("LLGL/Surface.h", "ResetPixelFormat")
    }

    fn link_libraries(install: &Install) -> Result<()> {
        let core = Path::new(&install["LLGL"]);
        let directory = core.parent().context("LLGL's library has no directory")?.display();
        println!("cargo::rerun-if-changed={}", core.display());
        println!("cargo::rustc-link-search=native={directory}");
        let name_of = |path: &str| -> Result<String> {
            let stem = Path::new(path).file_stem().and_then(|stem| stem.to_str());
            let name = stem.and_then(|stem| stem.strip_prefix("lib"));
            Ok(name.with_context(|| format!("{path} is not named like a library"))?.to_owned())
        };

        if core.extension().is_some_and(|extension| extension == "a") {
            // The archives need each other. Bundled into our rlib, they are searched as one.
            for (_, path) in install.iter().filter(|(key, _)| key.starts_with("LLGL")) {
                println!("cargo::rustc-link-lib=static={}", name_of(path)?);
            }
            let vulkan = install.contains_key("LLGL_Vulkan").then_some("vulkan");
            for library in ["GL", "X11", "Xrandr"].into_iter().chain(vulkan) {
                println!("cargo::rustc-link-lib={library}");
            }
        } else {
            println!("cargo::rustc-link-lib=dylib={}", name_of(&install["LLGL"])?);
            // LLGL opens its modules by bare name, which finds only those already loaded or on
            // the loader's path. The binding loads them first, from these paths.
            for module in ["OpenGL", "Null"] {
                if let Some(path) = install.get(&format!("LLGL_{module}")) {
                    println!("cargo::rustc-env=CNA_LLGL_MODULE_{module}={path}");
                }
            }
            // This reaches only our own tests and examples; see docs/llgl.md for other crates.
            println!("cargo::rustc-link-arg=-Wl,-rpath,{directory}");
        }
        Ok(())
    }
}
