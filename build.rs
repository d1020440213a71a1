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
    use std::process::Command;
    use std::{env, fs};

    use anyhow::{Context, Result, bail, ensure};

    const ADVICE: &str = "Install LLGL Release-v0.04b with its OpenGL module (see \
        vendor/LLGL/README.md) and, if it is not in a system prefix, set LLGL_DIR to its prefix. \
        Or drop the `llgl` feature: the built-in driver needs no LLGL.";
    const SHIM: [&str; 4] = ["system", "resources", "pipelines", "commands"];

    /// The `key=value` lines that `cpp/find` writes.
    type Install = BTreeMap<String, String>;

    pub fn link() -> Result<()> {
        for variable in ["DOCS_RS"].map(str::to_owned).into_iter().chain(prefix_variables()?) {
            println!("cargo::rerun-if-env-changed={variable}");
        }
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

        ensure!(
            install["links"].split(';').any(|library| library == "X11") != is_for_windows(),
            "the LLGL in {place} is not built for the target {}. {ADVICE}",
            env::var("TARGET")?
        );

        let mut shim = cxx_build::bridge("src/llgl/ffi.rs");
        if shim.get_compiler().is_like_msvc() {
            // Without this flag, an exception unwinds the stack without running destructors.
            shim.include(include).flag("/EHsc");
        } else {
            shim.flag("-isystem").flag(include);
        }
        if is_static(&install) {
            shim.define("LLGL_BUILD_STATIC_LIB", None);
            if is_for_mingw() {
                link_mingw_runtime_statically(shim.get_compiler().to_command())?;
            }
        }
        shim.files(SHIM.map(|name| format!("cpp/{name}.cpp")))
            .include("cpp")
            .std("c++17")
            .try_compile("cna_llgl_shim")
            .with_context(|| format!("the shim does not compile with the LLGL in {place}"))?;
        link_libraries(&install)
    }

    fn is_for_windows() -> bool {
        env::var_os("CARGO_CFG_WINDOWS").is_some()
    }

    fn is_for_mingw() -> bool {
        env::var("TARGET").is_ok_and(|target| target.ends_with("windows-gnu"))
    }

    fn is_static(install: &Install) -> bool {
        install["type"] == "STATIC_LIBRARY"
    }

    /// The variables that may name the install's prefix. The first is for this target alone.
    fn prefix_variables() -> Result<[String; 2]> {
        Ok([format!("LLGL_DIR_{}", env::var("TARGET")?.replace('-', "_")), "LLGL_DIR".to_owned()])
    }

    /// Searches the prefix in an environment variable if one is set; otherwise `vendor/LLGL`, then the system.
    fn find() -> Result<Install> {
        for variable in prefix_variables()? {
            if let Some(prefix) = env::var_os(&variable).filter(|value| !value.is_empty()) {
                let install = find_package(Path::new(&prefix))?;
                ensure!(
                    install.contains_key("config"),
                    "LLGL was not found: no LLGLConfig.cmake under {variable}={prefix:?}. {ADVICE}"
                );
                return Ok(install);
            }
        }
        let mut searched: Vec<String> = Vec::new();
        for prefix in default_prefixes()? {
            let mut install = find_package(&prefix)?;
            match install.remove("searched") {
                Some(prefixes) => searched.push(prefixes),
                None => return Ok(install),
            }
        }
        bail!(
            "LLGL was not found: LLGL_DIR is not set, and there is no LLGLConfig.cmake under any of \
             {}. {ADVICE}",
            searched.join(";")
        )
    }

    /// A cross build for Windows skips the host's prefixes, and searches MinGW's.
    fn default_prefixes() -> Result<Vec<PathBuf>> {
        let vendor = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("vendor/LLGL");
        let mut prefixes = vec![vendor.join(env::var("TARGET")?)];
        if is_for_windows() == cfg!(windows) {
            prefixes.extend([vendor, PathBuf::new()]);
        } else if is_for_mingw() {
            let mingw = format!("{}-w64-mingw32", env::var("CARGO_CFG_TARGET_ARCH")?);
            prefixes.extend(["/usr/local", "/usr"].map(|root| Path::new(root).join(&mingw)));
        }
        Ok(prefixes)
    }

    /// An empty `prefix` means the system's.
    fn find_package(prefix: &Path) -> Result<Install> {
        let mut config = cmake::Config::new("cpp/find");
        let out = config.define("CNA_PREFIX", prefix).build_target("nothing").build();
        let text = fs::read_to_string(out.join("build/found.txt"))?;
        let pairs = text.lines().filter_map(|line| line.split_once('='));
        Ok(pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect())
    }

    /// LLGL's headers have no version macro. On every system, the pinned ones have the `x11` handle that older ones
    /// lack, and still have `ResetPixelFormat`. `RenderSystem::load` checks the library's real version.
    fn has_pinned_headers(include: &Path) -> bool {
        let has = |file: &str, word: &str| {
            fs::read_to_string(include.join(file)).is_ok_and(|text| text.contains(word))
        };
        has("LLGL/Platform/Linux/LinuxNativeHandle.h", "NativeHandleX11")
            && has("LLGL/Surface.h", "ResetPixelFormat")
    }

    /// A library file's link name: `LLGL` for both `libLLGL.a` and `LLGL.lib`.
    fn link_name(path: &str) -> Result<&str> {
        let file = Path::new(path).file_name().and_then(|name| name.to_str());
        let file = file.with_context(|| format!("{path} is not named like a library"))?;
        Ok(match file.split_once('.') {
            Some((name, "lib")) => name,
            Some((name, _)) => name.strip_prefix("lib").unwrap_or(name),
            None => file,
        })
    }

    fn link_libraries(install: &Install) -> Result<()> {
        let core = Path::new(&install["LLGL"]);
        let directory = core.parent().context("LLGL's library has no directory")?.display();
        println!("cargo::rerun-if-changed={}", core.display());
        println!("cargo::rustc-link-search=native={directory}");

        if is_static(install) {
            // The archives depend on each other. Bundled into our rlib, they are searched as one.
            for (_, path) in install.iter().filter(|(key, _)| key.starts_with("LLGL")) {
                println!("cargo::rustc-link-lib=static={}", link_name(path)?);
            }
            link_system_libraries(install)?;
        } else {
            println!("cargo::rustc-link-lib=dylib={}", link_name(&install["LLGL"])?);
            // LLGL opens its modules by bare name, which finds only those already loaded or on
            // the loader's path. The binding loads them first, from these paths.
            for module in ["OpenGL", "Null"] {
                if let Some(path) = install.get(&format!("module_{module}")) {
                    println!("cargo::rustc-env=CNA_LLGL_MODULE_{module}={path}");
                }
            }
            // The rpath applies only to our own tests and examples; see docs/llgl.md for other crates.
            if !is_for_windows() {
                println!("cargo::rustc-link-arg=-Wl,-rpath,{directory}");
            }
        }
        Ok(())
    }

    /// The program would otherwise need two DLLs that players do not have. cxx links `-lstdc++`, and the linker
    /// searches `OUT_DIR` for it first.
    fn link_mingw_runtime_statically(mut compiler: Command) -> Result<()> {
        let found = compiler.arg("-print-file-name=libstdc++.a").output()?;
        let copy = PathBuf::from(env::var("OUT_DIR")?).join("libstdc++.a");
        fs::copy(String::from_utf8(found.stdout)?.trim(), copy)
            .context("MinGW has no libstdc++.a")?;
        Ok(())
    }

    fn link_system_libraries(install: &Install) -> Result<()> {
        if !is_for_windows() {
            // The package names GLU too, which LLGL does not use and a player may not have.
            let vulkan = install.contains_key("LLGL_Vulkan").then_some("vulkan");
            for library in ["GL", "X11", "Xrandr"].into_iter().chain(vulkan) {
                println!("cargo::rustc-link-lib={library}");
            }
            return Ok(());
        }
        // The package names none of these: CMake links the first three into every program.
        let named = install["links"].split(';').filter(|library| !library.is_empty());
        for library in ["gdi32", "shell32", "user32", "dbghelp"].into_iter().chain(named) {
            if let Some(folder) = Path::new(library).parent().filter(|folder| folder.is_absolute())
            {
                println!("cargo::rustc-link-search=native={}", folder.display());
            }
            println!("cargo::rustc-link-lib={}", link_name(library)?);
        }
        Ok(())
    }
}
