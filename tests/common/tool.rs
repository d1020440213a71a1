//! Runs a program on the Linux host, such as a reference encoder.

#![allow(dead_code, reason = "not every suite runs one")]

use std::path::Path;

use cna_llgl::anyhow::{Context, Result, ensure};

/// A path as the Linux host sees it. Wine maps the host's root to a drive.
pub fn host_path(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap().display().to_string();
    if cfg!(windows) { path["Z:".len()..].replace('\\', "/") } else { path }
}

/// Returns the program's standard output, or an error if it fails. The first of `words` is the program.
#[cfg(target_os = "linux")]
pub fn run(words: &[&str], input: &[u8]) -> Result<Vec<u8>> {
    use std::io::Write;
    use std::process::{Command, Stdio};

    let mut command = Command::new(words[0]);
    command.args(&words[1..]).env("LC_ALL", "C.UTF-8");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().with_context(|| format!("these tests need {}", words[0]))?;
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output()
    })?;
    ensure!(output.status.success(), "{words:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(output.stdout)
}

/// Wine can start a Linux program, but provides no pipes to it and no way to wait for it, so files do both.
#[cfg(windows)]
pub fn run(words: &[&str], input: &[u8]) -> Result<Vec<u8>> {
    use std::fs;
    use std::process::{Command, Stdio};
    use std::sync::atomic::{AtomicU32, Ordering};
    use std::time::{Duration, Instant};

    static RUNS: AtomicU32 = AtomicU32::new(0);
    let name = format!("tool-{}-{}", std::process::id(), RUNS.fetch_add(1, Ordering::Relaxed));
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder)?;
    let quote = |word: &str| format!("'{}'", word.replace('\'', r"'\''"));
    let line = words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ");
    let script = format!(
        "cd {}; export LC_ALL=C.UTF-8 PATH=/usr/local/bin:/usr/bin:/bin\n\
         cat input | {line} >output 2>errors; echo $? >part; mv part status\n",
        quote(&host_path(&folder))
    );
    fs::write(folder.join("input"), input)?;
    fs::write(folder.join("script"), script)?;
    let mut shell = Command::new("Z:/bin/sh");
    shell.arg(host_path(&folder.join("script"))).stdin(Stdio::null()).stdout(Stdio::null());
    drop(shell.spawn().with_context(|| format!("these tests need Wine, to run {}", words[0]))?);
    let start = Instant::now();
    while !folder.join("status").exists() {
        ensure!(start.elapsed() < Duration::from_secs(60), "{words:?} did not end");
        std::thread::sleep(Duration::from_millis(2));
    }
    let [status, output, errors] =
        ["status", "output", "errors"].map(|name| fs::read(folder.join(name)));
    fs::remove_dir_all(&folder)?;
    ensure!(status? == b"0\n", "{words:?}: {}", String::from_utf8_lossy(&errors?));
    Ok(output?)
}
