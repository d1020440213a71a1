//! Expands the `#include`s of a game's own files, and maps errors back to those files.
//!
//! Only the compiler evaluates `#if`, so each include is expanded whether or not its branch is taken. An
//! include whose file is missing stays a directive, which is an error only if the compiler reaches it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::lines::{self, Line};
use super::{INCLUDES, MAX_SOURCE_BYTES, Version, taken_version};
use crate::error::{Error, Result, ensure};

const MAX_DEPTH: usize = 32;
const MAX_FILES: usize = 4096;

pub(crate) trait IncludedFile: Sized {
    fn path(&self) -> &Path;
    /// The file's name in error messages.
    fn name(&self) -> String;
    fn text(&self) -> Result<String>;
    fn include(&self, name: &str) -> Result<Self>;
}

#[derive(Debug, Default)]
pub(crate) struct Expanded {
    pub text: String,
    /// Each file's path and name.
    files: Vec<(PathBuf, String)>,
    /// For each line of `text`, its file index and its line number in that file.
    origins: Vec<(usize, usize)>,
    /// Why an include was not expanded, by its line in `text`.
    failures: HashMap<usize, Error>,
}

struct Expander {
    result: Expanded,
    continues_comments: bool,
    /// The stack of files that are being expanded, outermost first.
    open: Vec<usize>,
    /// The files with an include guard that have been expanded unconditionally, and so need not be expanded again.
    done: HashSet<usize>,
    includes: usize,
}

fn opens_condition(line: &Line) -> bool {
    ["if", "ifdef", "ifndef"].iter().any(|name| line.directive(name).is_some())
}

fn is_pragma_once(line: &Line) -> bool {
    line.directive("pragma") == Some("once")
}

/// Whether the whole file lies between `#ifndef X`, `#define X` and their `#endif`.
fn has_guard(lines: &[Line]) -> bool {
    let code: Vec<&Line> = lines.iter().filter(|line| !line.text.trim().is_empty()).collect();
    let [first, second, inside @ .., last] = &code[..] else { return false };
    let defined = second.directive("define").and_then(|rest| rest.split_whitespace().next());
    let stays_inside = inside.iter().try_fold(0_usize, |depth, line| match () {
        () if opens_condition(line) => Some(depth + 1),
        () if line.directive("endif").is_some() => depth.checked_sub(1),
        () if depth == 0 && line.directive("else").or(line.directive("elif")).is_some() => None,
        () => Some(depth),
    });
    defined.is_some()
        && first.directive("ifndef") == defined
        && stays_inside == Some(0)
        && last.directive("endif").is_some()
}

impl Expanded {
    pub fn new(file: &impl IncludedFile) -> Result<Self> {
        let source = read(file)?;
        let version = taken_version(lines::split(&source, false));
        let version = version.as_ref().and_then(|line| line.directive("version"));
        let continues_comments =
            version.map_or(Version::DEFAULT, Version::of).has_line_continuation();
        let (result, open, done, includes) = Default::default();
        let mut expander = Expander { result, continues_comments, open, done, includes };
        let number = expander.number_of(file);
        expander.expand(file, number, &source, true)?;
        Ok(expander.result)
    }

    /// Rewrites each line of an error about `stage` to name the original file and line number.
    pub fn locate(&self, stage: &str, error: Error) -> Error {
        let (start, message) = (format!("{stage} shader, line "), error.to_string());
        let mut first: Option<usize> = None;
        let located = message.lines().map(|line| {
            let found = line.strip_prefix(&start).and_then(|rest| {
                let (digits, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
                let at: usize = digits.parse().ok()?;
                Some((at, *self.origins.get(at.checked_sub(1)?)?, rest))
            });
            let Some((at, (file, number), rest)) = found else { return line.to_owned() };
            first = first.or((error.line() == Some(at)).then_some(at));
            let name = &self.files[file].1;
            match self.failures.get(&at) {
                Some(failure) => format!("{name}, line {number}: {failure}"),
                None => format!("{name}, line {number}{rest}"),
            }
        });
        let message = located.collect::<Vec<String>>().join("\n");
        let Some(at) = first else { return error.reworded(message) };
        let (file, number) = self.origins[at - 1];
        error.reworded(message).with_line(number).with_path(&self.files[file].0)
    }
}

fn read(file: &impl IncludedFile) -> Result<String> {
    let source = file.text()?;
    check_length(source.len()).map(|()| source)
}

fn check_length(length: usize) -> Result<()> {
    ensure!(
        length <= MAX_SOURCE_BYTES,
        OutOfRange,
        "the shader and its includes reach {length} bytes; the limit is {MAX_SOURCE_BYTES}"
    );
    Ok(())
}

impl Expander {
    fn number_of(&mut self, file: &impl IncludedFile) -> usize {
        let files = &mut self.result.files;
        files.iter().position(|(path, _)| path == file.path()).unwrap_or_else(|| {
            files.push((file.path().to_owned(), file.name()));
            files.len() - 1
        })
    }

    fn push(&mut self, text: &str, file: usize, number: usize) -> Result<()> {
        self.result.text.extend([text, "\n"]);
        self.result.origins.push((file, number));
        check_length(self.result.text.len())
    }

    /// `is_certain` is true if the file is included outside any `#if`.
    fn expand(
        &mut self,
        file: &impl IncludedFile,
        own: usize,
        source: &str,
        is_certain: bool,
    ) -> Result<()> {
        let lines = lines::split(source, self.continues_comments);
        let is_included = !self.open.is_empty();
        let (is_once, has_guard) =
            (is_included && lines.iter().any(is_pragma_once), has_guard(&lines));
        if is_certain && (is_once || has_guard) {
            self.done.insert(own);
        }
        self.open.push(own);
        if is_once {
            self.push(&format!("#ifndef cna_Included{own}"), own, 1)?;
            self.push(&format!("#define cna_Included{own}"), own, 1)?;
        }
        let (mut conditions, mut next) = (0_usize, 1);
        for line in &lines {
            // Up to its first include, the file keeps its line numbers for `__LINE__`.
            for skipped in std::mem::replace(&mut next, line.number + 1)..line.number {
                self.push("", own, skipped)?;
            }
            conditions += usize::from(opens_condition(line));
            conditions = conditions.saturating_sub(line.directive("endif").is_some().into());
            let name = line.directive("include").map(|name| name.trim_matches(['"', '<', '>']));
            match name.filter(|name| INCLUDES.iter().all(|(known, _)| known != name)) {
                Some(name) => {
                    let is_certain = is_certain && conditions == usize::from(has_guard);
                    if let Some(failure) = self.include(file, name, is_certain)? {
                        self.push(&line.text, own, line.number)?;
                        self.result.failures.insert(self.result.origins.len(), failure);
                    }
                }
                None => {
                    self.push(if is_pragma_once(line) { "" } else { &line.text }, own, line.number)?
                }
            }
        }
        self.open.pop();
        if is_once { self.push("#endif", own, next - 1) } else { Ok(()) }
    }

    /// Expands one include, or returns why its file was not found. A recursive include expands to nothing, as
    /// it would with an include guard.
    fn include(
        &mut self,
        from: &impl IncludedFile,
        name: &str,
        is_certain: bool,
    ) -> Result<Option<Error>> {
        self.includes += 1;
        ensure!(
            self.open.len() <= MAX_DEPTH && self.includes <= MAX_FILES,
            OutOfRange,
            "{name:?} is past the limit of {MAX_FILES} includes, nested {MAX_DEPTH} deep"
        );
        let file = match from.include(name) {
            Ok(file) => file,
            Err(error) => return Ok(Some(error)),
        };
        let number = self.number_of(&file);
        if self.open.contains(&number) || self.done.contains(&number) {
            return Ok(None);
        }
        let source = read(&file).map_err(|error| error.about(file.name()))?;
        self.expand(&file, number, &source, is_certain).map(|()| None)
    }
}
