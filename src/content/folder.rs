//! Finds files by names that were written on Windows, without leaving a folder.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result, bail, ensure, error};

fn outside(root: &Path, name: &str) -> Error {
    error!(Content, "{name:?} lies outside the folder {}", root.display())
}

fn unreadable(path: &Path, cause: std::io::Error) -> Error {
    error!(Content, "cannot open {}: {cause}", path.display()).caused_by(cause)
}

/// The steps from `root` to a file. Either slash parts them.
fn steps<'a>(root: &Path, name: &'a str) -> Result<Vec<&'a str>> {
    let mut steps: Vec<&str> = Vec::new();
    for (index, step) in name.split(['/', '\\']).enumerate() {
        match step {
            _ if index == 0 && (step.is_empty() && !name.is_empty() || step.ends_with(':')) => {
                return Err(outside(root, name));
            }
            "" | "." => {}
            ".." => _ = steps.pop().ok_or_else(|| outside(root, name))?,
            _ => steps.push(step),
        }
    }
    ensure!(!steps.is_empty(), Content, "{name:?} names no file");
    Ok(steps)
}

/// The file that `name` means, from the folder `root`. If none has the whole name, it is one with any
/// of `extensions` added. Letter case counts only to choose between files that differ in nothing else.
pub(super) fn find(root: &Path, name: &str, extensions: &[&str]) -> Result<PathBuf> {
    let root = if root.as_os_str().is_empty() { Path::new(".") } else { root };
    let steps = steps(root, name)?;
    let real_root = root.canonicalize().map_err(|e| unreadable(root, e))?;
    let mut path = root.to_owned();
    for (index, step) in steps.iter().enumerate() {
        path = entry(&path, step, (index + 1 == steps.len()).then_some(extensions))?;
        // A link may lead out.
        if !path.canonicalize().map_err(|e| unreadable(&path, e))?.starts_with(&real_root) {
            return Err(outside(root, name));
        }
    }
    Ok(path)
}

/// A folder in `folder`, or with `extensions` a file.
fn entry(folder: &Path, name: &str, extensions: Option<&[&str]>) -> Result<PathBuf> {
    let is_of_kind = |name: &str| {
        folder.join(name).metadata().is_ok_and(|found| found.is_dir() == extensions.is_none())
    };
    if is_of_kind(name) {
        return Ok(folder.join(name));
    }
    let entries = std::fs::read_dir(folder).map_err(|e| unreadable(folder, e))?;
    let (wanted, extensions) = (name.to_lowercase(), extensions.unwrap_or_default());
    let (mut whole, mut extended): (Vec<String>, Vec<String>) = Default::default();
    for found in entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()) {
        match found.to_lowercase().strip_prefix(&wanted) {
            Some("") if is_of_kind(&found) => whole.push(found),
            Some(rest) if rest.strip_prefix('.').is_some_and(|end| extensions.contains(&end)) => {
                extended.extend(is_of_kind(&found).then_some(found));
            }
            _ => {}
        }
    }
    let mut fitting = if whole.is_empty() { extended } else { whole };
    let exact = fitting.iter().find(|found| found.starts_with(name)).cloned();
    if let Some(exact) = exact {
        fitting.retain(|found| {
            found.starts_with(name) || found.to_lowercase() != exact.to_lowercase()
        });
    }
    fitting.sort();
    match &fitting[..] {
        [only] => Ok(folder.join(only)),
        [] if extensions.is_empty() => {
            bail!(Content, "there is no {name:?} in {}", folder.display())
        }
        [] => bail!(
            Content,
            "there is no {name:?} in {}, as it is or with any of {extensions:?}",
            folder.display()
        ),
        _ => bail!(Content, "{name:?} could be any of {fitting:?} in {}", folder.display()),
    }
}
