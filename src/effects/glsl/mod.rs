//! Prepares GLSL for the compiler, and maps the compiler's line numbers back to the source.

mod built_ins;
mod declarations;
mod guard;
#[cfg(feature = "content")]
mod includes;
#[cfg(feature = "gltf")]
mod instanced;
mod lines;
mod preprocess;
mod syntax;

use std::cell::OnceCell;
use std::fmt::Write;

pub(super) use self::built_ins::Adapted;
pub(super) use self::declarations::{Declarations, Type, Variable};
pub(super) use self::guard::{Guarded, MAX_PRIVATE_BYTES};
#[cfg(feature = "content")]
pub(crate) use self::includes::{Expanded, IncludedFile};
#[cfg(feature = "gltf")]
pub(crate) use self::instanced::InstanceLayout;
use self::lines::Line;
pub(crate) use self::preprocess::Version;
use self::preprocess::{Preprocessed, preprocess};
use crate::driver::ProgramError;
use crate::error::{Error, Result, ensure, error};
use crate::graphics::GraphicsDevice;

const MAX_SOURCE_BYTES: usize = 1 << 20;
const MAX_INCLUDES: usize = 64;
/// The prefix of an `#error` that stands for an entry in `Glsl::faults`. The index and an underscore follow it.
const FAULT: &str = "CNA_FAULT_";
/// The `#error` text through which the compiler reports that an `#if` condition is true.
const IS_TRUE: &str = "CNA_IS_TRUE";

const INCLUDES: [(&str, &str); 5] = [
    ("cna/transform.glsl", include_str!("../../../shaders/cna/transform.glsl")),
    ("cna/lighting.glsl", include_str!("../../../shaders/cna/lighting.glsl")),
    ("cna/fog.glsl", include_str!("../../../shaders/cna/fog.glsl")),
    ("cna/skinning.glsl", include_str!("../../../shaders/cna/skinning.glsl")),
    ("cna/model.glsl", include_str!("../../../shaders/cna/model.glsl")),
];

impl Version {
    const DEFAULT: Self = Self { number: 450, is_es: false };

    fn line(self) -> Line {
        let profile = if self.is_es && self.number > 100 { " es" } else { "" };
        Line { number: 0, text: format!("#version {}{profile}", self.number) }
    }

    fn has_line_continuation(self) -> bool {
        self.number >= if self.is_es { 300 } else { 420 }
    }
}

/// One stage's text as the compiler gets it: comments removed, `#version` first, and includes expanded.
///
/// Only the compiler evaluates `#if`. So every include is expanded, whether or not its branch is taken, and an
/// invalid line becomes an `#error`.
#[derive(Debug)]
pub(crate) struct Glsl {
    pub text: String,
    stage: &'static str,
    version: Version,
    /// For each line of `text`, the source line number, and the include that it comes from.
    origins: Vec<(usize, Option<&'static str>)>,
    faults: Vec<Error>,
    expanded: OnceCell<Preprocessed>,
}

impl Glsl {
    /// `stage` is "vertex", "fragment" or "compute". A source with no `#version` gets `version`, or else 450.
    pub fn new(
        stage: &'static str,
        source: &str,
        version: Option<Version>,
        defines: &[&str],
    ) -> Result<Self> {
        let source = checked(stage, source)?;
        let version_line = taken_version(lines::split(source, false));
        let version_line =
            version_line.unwrap_or_else(|| version.unwrap_or(Version::DEFAULT).line());
        let version = Version::of(version_line.directive("version").unwrap_or_default());

        let (origins, faults, expanded) = Default::default();
        let mut glsl = Self { text: String::new(), stage, version, origins, faults, expanded };
        glsl.push(&version_line.text, version_line.number, None);
        for define in defines {
            glsl.push(&format!("#define {define}"), 0, None);
        }
        glsl.push_source(source, version_line.number).map(|()| glsl)
    }

    /// Appends a second source, whose line numbers start at 1 again.
    pub fn followed_by(mut self, source: &str) -> Result<Self> {
        self.push_source(checked(self.stage, source)?, 0).map(|()| self)
    }

    /// `version_line` is the number of the line that has been moved to the top.
    fn push_source(&mut self, source: &str, version_line: usize) -> Result<()> {
        let mut includes = 0;
        for line in lines::split(source, self.version.has_line_continuation()) {
            let Some(name) = line.directive("include") else {
                let is_hoisted = line.number == version_line && line.directive("version").is_some();
                self.push(if is_hoisted { "" } else { &line.text }, line.number, None);
                continue;
            };
            let name = name.trim_matches(['"', '<', '>']);
            let Some(&(name, text)) = INCLUDES.iter().find(|(known, _)| *known == name) else {
                let known = INCLUDES.map(|(name, _)| name);
                self.push_fault(
                    format!("there is no include {name:?}, only {known:?}"),
                    line.number,
                );
                continue;
            };
            includes += 1;
            if includes > MAX_INCLUDES {
                let fault = format!("this include is past the limit of {MAX_INCLUDES}");
                return Err(self.error_at(line.number, &fault));
            }
            for included in lines::split(text, false) {
                self.push(&included.text, line.number, Some(name));
            }
        }
        Ok(())
    }

    pub fn version(&self) -> Version {
        self.version
    }

    /// The preprocessed source, using the predefined macros of the device's compiler.
    pub(super) fn expanded(&self, device: &mut GraphicsDevice) -> Result<&Preprocessed> {
        if let Some(expanded) = self.expanded.get() {
            return Ok(expanded);
        }
        let mut outcome: Result<()> = Ok(());
        let compiler = &mut |head: &str, condition: &str| {
            self.is_true(device, head, condition).unwrap_or_else(|error| {
                outcome = Err(error);
                false
            })
        };
        let source_line = |index: usize| self.origins.get(index).map_or(0, |&(number, _)| number);
        let expanded = preprocess(&self.text, &source_line, compiler);
        outcome.map(|()| self.expanded.get_or_init(|| expanded))
    }

    /// How often a name occurs after macro expansion.
    #[cfg(feature = "gltf")]
    pub fn mentions(&self, device: &mut GraphicsDevice, name: &str) -> Result<usize> {
        Ok(self.expanded(device)?.words().filter(|word| *word == name).count())
    }

    /// Asks this stage's compiler to evaluate an `#if`, with a shader that always fails and so is never linked.
    fn is_true(&self, device: &mut GraphicsDevice, head: &str, condition: &str) -> Result<bool> {
        let question = format!("{head}#if {condition}\n#error {IS_TRUE}\n#endif\n#error\n");
        let outcome = match self.stage {
            "compute" => device.link_compute(&question),
            "vertex" => device.link(&question, &question, &[], false),
            _ => device.link("#version 450\nvoid main() {}\n", &question, &[], false),
        };
        match outcome {
            Err(
                ProgramError::Vertex(log)
                | ProgramError::Fragment(log)
                | ProgramError::Compute(log),
            ) => Ok(log.contains(IS_TRUE)),
            Err(ProgramError::Other(error)) => Err(error),
            // The null renderer has no compiler.
            _ => Ok(false),
        }
    }

    /// Whether a compute shader compiles. A deliberate error is appended, so that it is never linked.
    pub(super) fn compiles(&self, device: &mut GraphicsDevice) -> bool {
        const UNDECLARED: &str = "cna_Undeclared";
        let outcome = device.link_compute(&format!("{}int cna_Last = {UNDECLARED};\n", self.text));
        let Err(ProgramError::Compute(log)) = outcome else { return false };
        let first = log.lines().find(|line| line.to_ascii_lowercase().contains("error"));
        first.is_some_and(|line| line.contains(UNDECLARED))
    }

    pub(super) fn declarations(&self, device: &mut GraphicsDevice) -> Result<Declarations> {
        self.expanded(device).map(Declarations::read)
    }

    fn push(&mut self, line: &str, number: usize, include: Option<&'static str>) {
        let is_odd = |c: &char| !c.is_ascii_graphic() && !c.is_ascii_whitespace() && *c != '\x0B';
        if let Some(odd) = line.chars().find(is_odd) {
            let fault = format!("U+{:04X} is not allowed outside a comment", u32::from(odd));
            return self.push_fault(fault, number);
        }
        self.text.extend([line, "\n"]);
        self.origins.push((number, include));
    }

    fn push_fault(&mut self, fault: String, number: usize) {
        self.push(&format!("#error {FAULT}{}_", self.faults.len()), number, None);
        self.faults.push(self.error_at(number, &fault));
    }

    fn error_at(&self, line: usize, fault: &str) -> Error {
        error!(Shader, "{} shader, line {line}: {fault}", self.stage).with_line(line)
    }

    fn explain(&self, log: &str) -> Error {
        let fault =
            || self.faults.get(log.split_once(FAULT)?.1.split_once('_')?.0.parse::<usize>().ok()?);
        if let Some(fault) = fault() {
            return fault.clone();
        }
        // After a `#line`, the compiler's line numbers are already the ones that the author wants.
        let renumbered = self.expanded.get().is_some_and(|expanded| expanded.renumbers);
        let origins = if renumbered { &[] } else { &self.origins[..] };
        let (mut text, mut first_error) = (String::new(), None);
        for line in log.lines().filter(|line| !line.trim().is_empty()) {
            let _ = match split_location(line) {
                None => writeln!(text, "{} shader: {line}", self.stage),
                Some((number, message)) => {
                    let origin = number.checked_sub(1).and_then(|index| origins.get(index));
                    // An error at the end of the text is reported past its last line.
                    let (number, include) =
                        origin.or(origins.last()).copied().unwrap_or((number, None));
                    let is_warning =
                        message.trim_start_matches("preprocessor ").starts_with("warning");
                    first_error = first_error.or((!is_warning).then_some(number));
                    let include = include.map_or_else(String::new, |name| format!(" (in {name})"));
                    writeln!(text, "{} shader, line {number}{include}: {message}", self.stage)
                }
            };
        }
        error!(Shader, "{}", text.trim_end()).with_line(first_error)
    }
}

/// Checks the source's size, and strips its byte-order mark.
fn checked<'a>(stage: &str, source: &'a str) -> Result<&'a str> {
    let length = source.len();
    ensure!(
        length <= MAX_SOURCE_BYTES,
        OutOfRange,
        "the {stage} shader has {length} bytes; the limit is {MAX_SOURCE_BYTES}"
    );
    Ok(source.strip_prefix('\u{FEFF}').unwrap_or(source))
}

/// The first `#version` that is not in a skipped branch.
fn taken_version(lines: Vec<Line>) -> Option<Line> {
    let first = lines.iter().position(|line| line.directive("version").is_some())?;
    let is_condition =
        |line: &Line| ["if", "ifdef", "ifndef"].iter().any(|n| line.directive(n).is_some());
    let mut index = first;
    if lines[..first].iter().any(is_condition) {
        let text: String = lines.iter().flat_map(|line| [line.text.as_str(), "\n"]).collect();
        index = preprocess(&text, &|index| index + 1, &mut |_, _| false).version_line?;
    }
    lines.into_iter().nth(index)
}

pub(crate) fn explain(failure: ProgramError, vertex: &Glsl, fragment: &Glsl) -> Error {
    match failure {
        ProgramError::Vertex(log) => vertex.explain(&log),
        ProgramError::Fragment(log) | ProgramError::Compute(log) => fragment.explain(&log),
        ProgramError::Link(log) => error!(Shader, "the shaders do not link: {}", log.trim()),
        ProgramError::Other(error) => error,
    }
}

/// Describes the failure of a rewritten shader whose original source compiles.
pub(super) fn rewriting_failed(failure: ProgramError) -> String {
    match failure {
        ProgramError::Vertex(log)
        | ProgramError::Fragment(log)
        | ProgramError::Compute(log)
        | ProgramError::Link(log) => {
            format!("the compiler rejects the rewritten shader: {}", log.trim())
        }
        ProgramError::Other(error) => error.to_string(),
    }
}

/// Splits Mesa's `0:12(5): text`, NVIDIA's `0(12) : text` and AMD's `ERROR: 0:12: text`.
fn split_location(line: &str) -> Option<(usize, &str)> {
    let line = line.strip_prefix("ERROR: ").unwrap_or(line);
    let (place, message) = line.split_once(": ")?;
    let mut numbers = place.split([':', '(', ')']).map(str::parse::<usize>);
    numbers.next()?.ok()?;
    Some((numbers.next()?.ok()?, message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_vendors_line_numbers_are_found() {
        assert_eq!(split_location("0:12(5): error: x"), Some((12, "error: x")));
        assert_eq!(split_location("0(12) : error C0000: x"), Some((12, "error C0000: x")));
        assert_eq!(split_location("ERROR: 0:12: 'x' : y"), Some((12, "'x' : y")));
        assert_eq!(split_location("error: no main"), None);
    }
}
