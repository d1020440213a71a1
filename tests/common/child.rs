//! Running a test again in a process of its own.

use std::process::Command;

const CHILD: &str = "CNA_LLGL_TEST_CHILD";

/// Whether [`passed_in_child`] started this process.
pub fn is_child() -> bool {
    std::env::var_os(CHILD).is_some()
}

/// Runs the calling test alone in a child process, asserts that it passes, and returns true. Inside the child it
/// returns false, so that the test's body runs.
pub fn passed_in_child(environment: &[(&str, &str)]) -> bool {
    if is_child() {
        return false;
    }
    let (program, thread) = (std::env::current_exe().unwrap(), std::thread::current());
    let arguments = ["--exact", thread.name().unwrap(), "--nocapture"];
    // Mesa reads the Linux process's environment, which Wine does not set for a child.
    #[cfg(windows)]
    if !environment.is_empty() && std::env::var_os("WINEPREFIX").is_some() {
        let variables = environment.iter().chain(&[(CHILD, "1")]);
        let variables: Vec<String> =
            variables.map(|(name, value)| format!("{name}={value}")).collect();
        let (folder, program) =
            (super::tool::host_path(".".as_ref()), super::tool::host_path(&program));
        let mut words = vec!["env", "-u", "WINELOADERNOEXEC", "-C", &folder];
        words.extend(
            variables.iter().map(String::as_str).chain(["wine", &program]).chain(arguments),
        );
        let out = String::from_utf8(super::tool::run(&words, &[]).unwrap()).unwrap();
        assert!(out.contains("1 passed"), "{out}");
        return true;
    }
    let output = Command::new(program)
        .args(arguments)
        .env(CHILD, "1")
        .envs(environment.iter().copied())
        .output()
        .unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && out.contains("1 passed"), "{}\n{out}\n{err}", output.status);
    true
}
