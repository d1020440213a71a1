//! Helpers for tests that write files and load them.

use std::fmt::Debug;
use std::path::{Path, PathBuf};

use cna_llgl::ErrorKind;

/// A new, empty folder.
pub fn folder(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("content").join(name);
    let _ = std::fs::remove_dir_all(&path);
    std::fs::create_dir_all(&path).unwrap();
    path
}

#[track_caller]
pub fn assert_refused<T: Debug>(outcome: cna_llgl::Result<T>, kind: ErrorKind, words: &str) {
    let error = outcome.expect_err(words);
    assert!(error.kind() == kind && error.to_string().contains(words), "{words:?} in {error:?}");
}

/// Copies of `file` with a few bytes changed, the same on every run.
pub fn damaged(file: &[u8], count: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(11);
    (0..count).map(move |_| {
        let mut copy = file.to_vec();
        for _ in 0..random.usize(1..4) {
            copy[random.usize(..file.len())] = random.u8(..);
        }
        copy
    })
}
