//! Makes GLSL's built-in variables and functions mean the same on every target.
//!
//! OpenGL's window coordinates run down a render target but up the back buffer, so a fragment shader
//! that can see their direction is rewritten. Some outputs of a vertex shader need state, and once that
//! is on they must be written. Names that start with `gl_` cannot be hidden, so tokens are enough to
//! find them.

use std::collections::HashSet;

use super::declarations::{Declarations, Tokens, group, inside};
use super::preprocess::Preprocessed;
use crate::descriptor::BuiltInDescriptor;
use crate::error::{Result, bail, ensure};
use crate::graphics::Program;

const ROWS: &str = Program::ROWS_UNIFORM;
/// The least that OpenGL offers.
const MAX_CLIP_DISTANCES: usize = 8;
const DERIVATIVES: [&str; 3] = ["dFdy", "dFdyCoarse", "dFdyFine"];
const FLOATS: [&str; 4] = ["float", "vec2", "vec3", "vec4"];
/// The others that depend on the direction of y.
const DIRECTED: [&str; 4] =
    ["gl_FragCoord", "gl_PointCoord", "gl_SamplePosition", "interpolateAtOffset"];
/// How the names of the compatibility profile's vertex inputs start. No vertex declaration feeds them.
const FIXED_INPUTS: [&str; 5] =
    ["gl_Color", "gl_SecondaryColor", "gl_Normal", "gl_FogCoord", "gl_MultiTexCoord"];
/// A fragment shader's inputs, and the outputs that feed them.
const VARYINGS: [(&str, &[&str]); 4] = [
    ("gl_Color", &["gl_FrontColor", "gl_BackColor"]),
    ("gl_SecondaryColor", &["gl_FrontSecondaryColor", "gl_BackSecondaryColor"]),
    ("gl_TexCoord", &["gl_TexCoord"]),
    ("gl_FogFragCoord", &["gl_FogFragCoord"]),
];

/// A pair of shaders as the compiler is to get them. `None` needs no change.
pub(in crate::effects) struct Adapted {
    pub vertex: Option<String>,
    pub fragment: Option<String>,
    pub state: BuiltInDescriptor,
}

impl Adapted {
    pub fn new(
        vertex: &Preprocessed,
        fragment: &Preprocessed,
        declared: &Declarations,
    ) -> Result<Self> {
        let (vertex, fragment) = (Stage::new("vertex", vertex)?, Stage::new("fragment", fragment)?);
        check_inputs(&vertex, &fragment)?;
        let clip_distances = vertex.clip_distances(declared)?;
        let state = BuiltInDescriptor {
            clip_distance_mask: ((1u32 << clip_distances) - 1) as u8,
            point_size_enabled: vertex.uses("gl_PointSize"),
            point_coord_enabled: fragment.uses("gl_PointCoord"),
            back_color_enabled: vertex.uses("gl_BackColor") || vertex.uses("gl_BackSecondaryColor"),
        };
        let mut defaults: String =
            (0..clip_distances).map(|plane| format!("gl_ClipDistance[{plane}] = 1.0; ")).collect();
        if state.point_size_enabled {
            defaults += "gl_PointSize = 1.0; ";
        }
        Ok(Self {
            vertex: vertex.with_defaults(&defaults),
            fragment: fragment.with_y_down(),
            state,
        })
    }
}

fn check_inputs(vertex: &Stage<'_>, fragment: &Stage<'_>) -> Result<()> {
    let is_fixed = |name: &&&str| FIXED_INPUTS.contains(&name.trim_end_matches(char::is_numeric));
    if let Some(name) = vertex.used.iter().filter(is_fixed).min() {
        bail!(Unsupported, "no vertex feeds `{name}`; declare an input such as `cna_Color0`");
    }
    for (input, outputs) in VARYINGS {
        ensure!(
            !fragment.uses(input) || outputs.iter().any(|output| vertex.uses(output)),
            Shader,
            "the shaders do not link: `{input}` is read, but the vertex shader does not write `{}`",
            outputs[0]
        );
    }
    Ok(())
}

struct Stage<'a> {
    source: &'a Preprocessed,
    tokens: Vec<&'a str>,
    /// For each token, whether it is in a function's body or an initialiser, and so declares nothing
    /// that is global.
    is_code: Vec<bool>,
    /// The names that code has.
    used: HashSet<&'a str>,
}

impl<'a> Stage<'a> {
    fn new(stage: &str, source: &'a Preprocessed) -> Result<Self> {
        if let Some(fault) = &source.fault {
            bail!(Unsupported, "the {stage} shader cannot be followed: {fault}");
        }
        let tokens: Vec<&str> = source.words().collect();
        let (mut is_code, mut is_initializer): (Vec<bool>, bool) = (Vec::new(), false);
        while let rest @ [first, ..] = &tokens[is_code.len()..] {
            let is_body = *first == "{" && tokens[..is_code.len()].last() == Some(&")");
            is_initializer = *first == "=" || is_initializer && *first != ";";
            is_code.resize(is_code.len() + group(rest).len(), is_body || is_initializer);
        }
        let code = tokens.iter().zip(&is_code).filter(|(_, is_code)| **is_code);
        let used = code.map(|(token, _)| *token).collect();
        Ok(Self { source, tokens, is_code, used })
    }

    fn uses(&self, name: &str) -> bool {
        self.used.contains(name)
    }

    /// The length of `gl_ClipDistance`, or 0 if no code names it.
    fn clip_distances(&self, declared: &Declarations) -> Result<usize> {
        if !self.uses("gl_ClipDistance") {
            return Ok(0);
        }
        let (mut count, mut is_known) = (0, true);
        for (at, pair) in self.tokens.windows(2).enumerate() {
            if pair != ["gl_ClipDistance", "["] {
                continue;
            }
            let written: Tokens<'_> = inside(group(&self.tokens[at + 1..]));
            let number = match written {
                [] => continue,
                ["gl_MaxClipDistances"] => Some(MAX_CLIP_DISTANCES),
                _ => declared.constant(written),
            };
            if !self.is_code[at] {
                (count, is_known) = (number.unwrap_or(0), number.is_some());
                break;
            }
            is_known &= number.is_some();
            count = count.max(number.unwrap_or(0).saturating_add(1));
        }
        ensure!(
            is_known,
            Unsupported,
            "the length of `gl_ClipDistance` cannot be worked out; declare it with a number, as in \
             `out float gl_ClipDistance[2];`"
        );
        ensure!(
            count <= MAX_CLIP_DISTANCES,
            OutOfRange,
            "the vertex shader has {count} clip distances; the limit is {MAX_CLIP_DISTANCES}"
        );
        Ok(count)
    }

    /// The shader with these statements before its `main`.
    fn with_defaults(&self, defaults: &str) -> Option<String> {
        // The compiler would count the lines that have been added to the source.
        (!defaults.is_empty() || self.source.reads_line).then_some(())?;
        let mut text = self.source.head.clone();
        for (at, &token) in self.tokens.iter().enumerate() {
            push(&mut text, if self.is_function(at, "main") { "cna_Main" } else { token });
        }
        Some(text + &format!("void main() {{ {defaults}cna_Main(); }}\n"))
    }

    fn is_function(&self, at: usize, name: &str) -> bool {
        self.tokens[at..].starts_with(&[name, "("])
    }

    /// Whether code names it, and the shader has not put a function of its own in its place.
    fn uses_built_in(&self, name: &str) -> bool {
        let replaces = |at: usize| {
            let mut parameter = self.tokens[at..].iter().take_while(|t| !matches!(**t, "," | ")"));
            !self.is_code[at] && self.is_function(at, name) && parameter.any(|t| FLOATS.contains(t))
        };
        self.uses(name) && !(0..self.tokens.len()).any(replaces)
    }

    /// The fragment shader, with y running down from the top of whatever it draws into.
    fn with_y_down(&self) -> Option<String> {
        let names = DERIVATIVES.into_iter().chain(DIRECTED);
        let directed: Vec<&str> = names.filter(|name| self.uses_built_in(name)).collect();
        (!directed.is_empty() || self.source.reads_line).then_some(())?;

        let highp = if self.source.version.is_es { "highp " } else { "" };
        let mut text = format!("{}uniform {highp}vec2 {ROWS};\n", self.source.head);
        for name in DERIVATIVES.into_iter().filter(|name| directed.contains(name)) {
            text.extend(FLOATS.map(|kind| {
                format!(
                    "{highp}{kind} cna_{name}({highp}{kind} p) {{ return {name}(p) * {ROWS}.x; }}\n"
                )
            }));
        }
        let mut shift = "0.0";
        // For each open bracket, whether it holds the arguments of `interpolateAtOffset`.
        let mut open: Vec<bool> = Vec::new();
        let mut at = 0;
        while let Some(&token) = self.tokens.get(at) {
            if let Some(declaration) = self.frag_coord_layout(at) {
                if declaration.iter().any(|word| word.eq_ignore_ascii_case("pixel_center_integer"))
                {
                    shift = "0.5";
                }
                at += declaration.len();
                continue;
            }
            let is_code = self.is_code[at];
            let replaced = match token {
                "gl_FragCoord" if is_code => &format!(
                    "vec4(gl_FragCoord.x - {shift}, gl_FragCoord.y * {ROWS}.x + {ROWS}.y - {shift}, \
                     gl_FragCoord.zw)"
                ),
                // Its origin is where window y is greatest.
                "gl_PointCoord" if is_code => &mirrored(token, ">"),
                "gl_SamplePosition" if is_code => &mirrored(token, "<"),
                "(" | "[" | "{" => {
                    let before = self.tokens[at.saturating_sub(1)];
                    open.push(
                        is_code && before == "interpolateAtOffset" && directed.contains(&before),
                    );
                    token
                }
                "," if open.last() == Some(&true) => &format!(", vec2(1.0, {ROWS}.x) * ("),
                ")" | "]" | "}" => {
                    if open.pop() == Some(true) {
                        "))"
                    } else {
                        token
                    }
                }
                // The shader's own overloads are renamed too, and so join ours.
                _ if DERIVATIVES.contains(&token)
                    && directed.contains(&token)
                    && self.is_function(at, token) =>
                {
                    &format!("cna_{token}")
                }
                _ => token,
            };
            push(&mut text, replaced);
            at += 1;
        }
        Some(text)
    }

    /// The redeclaration of `gl_FragCoord` with a layout that starts here, if one does. Its origin is
    /// the top in any case.
    fn frag_coord_layout(&self, at: usize) -> Option<Tokens<'_>> {
        let starts = !self.is_code[at] && (at == 0 || matches!(self.tokens[at - 1], ";" | "}"));
        let rest = Some(&self.tokens[at..]).filter(|_| starts)?;
        let declaration =
            &rest[..=rest.iter().position(|token| matches!(*token, ";" | "{" | "}"))?];
        let is_code = self.is_code[at + declaration.len().checked_sub(2)?];
        let is_match =
            declaration.ends_with(&["gl_FragCoord", ";"]) && declaration.contains(&"layout");
        (is_match && !is_code).then_some(declaration)
    }
}

/// A place within a unit square, with y turned over where the rows' scale compares so with 0.
fn mirrored(name: &str, comparison: &str) -> String {
    format!("vec2({name}.x, {ROWS}.x {comparison} 0.0 ? 1.0 - {name}.y : {name}.y)")
}

fn push(text: &mut String, token: &str) {
    text.extend([token, if token == ";" { "\n" } else { " " }]);
}
