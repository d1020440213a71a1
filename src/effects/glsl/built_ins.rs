//! Makes GLSL's built-in variables and functions behave the same on every render target.
//!
//! OpenGL's window y points down in a render target but up in the back buffer, so a fragment shader that
//! depends on its direction is rewritten. Some vertex shader outputs need OpenGL state to be enabled, and must
//! then always be written. Names that start with `gl_` cannot be shadowed, so a token search finds them.

use std::collections::HashSet;

use super::declarations::{Declarations, Tokens, group, inside};
use super::preprocess::Preprocessed;
use crate::descriptor::BuiltInDescriptor;
use crate::error::{Result, bail, ensure};
use crate::graphics::Program;

const ROWS: &str = Program::Y_FLIP_UNIFORM;
/// The minimum that OpenGL guarantees.
const MAX_CLIP_DISTANCES: usize = 8;
const DERIVATIVES: [&str; 3] = ["dFdy", "dFdyCoarse", "dFdyFine"];
const FLOATS: [&str; 4] = ["float", "vec2", "vec3", "vec4"];
/// The built-ins other than derivatives that depend on the direction of y.
const Y_DEPENDENT: [&str; 4] =
    ["gl_FragCoord", "gl_PointCoord", "gl_SamplePosition", "interpolateAtOffset"];
/// Name prefixes of the compatibility profile's vertex inputs, which no vertex declaration supplies.
const FIXED_INPUTS: [&str; 5] =
    ["gl_Color", "gl_SecondaryColor", "gl_Normal", "gl_FogCoord", "gl_MultiTexCoord"];
/// The compatibility profile's fragment inputs, each with the vertex outputs that feed it.
const VARYINGS: [(&str, &[&str]); 4] = [
    ("gl_Color", &["gl_FrontColor", "gl_BackColor"]),
    ("gl_SecondaryColor", &["gl_FrontSecondaryColor", "gl_BackSecondaryColor"]),
    ("gl_TexCoord", &["gl_TexCoord"]),
    ("gl_FogFragCoord", &["gl_FogFragCoord"]),
];

/// The rewritten source of each stage. `None` means that the stage needs no change.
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
        bail!(Unsupported, "`{name}` is not supported; declare an input such as `cna_Color0`");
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
    /// For each token, whether it is in a function body or an initialiser, and so not part of a global declaration.
    is_code: Vec<bool>,
    /// The tokens that appear in function bodies and initialisers.
    used: HashSet<&'a str>,
}

impl<'a> Stage<'a> {
    fn new(stage: &str, source: &'a Preprocessed) -> Result<Self> {
        if let Some(fault) = &source.fault {
            bail!(Unsupported, "the {stage} shader cannot be analysed: {fault}");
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

    /// The length of `gl_ClipDistance`, or 0 if no code uses it.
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
            "the length of `gl_ClipDistance` cannot be determined; declare it with a number, as in \
             `out float gl_ClipDistance[2];`"
        );
        ensure!(
            count <= MAX_CLIP_DISTANCES,
            OutOfRange,
            "the vertex shader has {count} clip distances; the limit is {MAX_CLIP_DISTANCES}"
        );
        Ok(count)
    }

    /// Rewrites the shader to run the statements `defaults` before its `main`.
    fn with_defaults(&self, defaults: &str) -> Option<String> {
        // `__LINE__` also forces a rewrite, because the compiler would count the lines added to the source.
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

    /// Whether code uses the built-in `name`, and the shader has not redefined it.
    fn uses_built_in(&self, name: &str) -> bool {
        let replaces = |at: usize| {
            let mut parameter = self.tokens[at..].iter().take_while(|t| !matches!(**t, "," | ")"));
            !self.is_code[at] && self.is_function(at, name) && parameter.any(|t| FLOATS.contains(t))
        };
        self.uses(name) && !(0..self.tokens.len()).any(replaces)
    }

    /// Rewrites a fragment shader so that y runs down from the top of any render target.
    fn with_y_down(&self) -> Option<String> {
        let names = DERIVATIVES.into_iter().chain(Y_DEPENDENT);
        let y_dependent: Vec<&str> = names.filter(|name| self.uses_built_in(name)).collect();
        (!y_dependent.is_empty() || self.source.reads_line).then_some(())?;

        let highp = if self.source.version.is_es { "highp " } else { "" };
        let mut text = format!("{}uniform {highp}vec2 {ROWS};\n", self.source.head);
        for name in DERIVATIVES.into_iter().filter(|name| y_dependent.contains(name)) {
            text.extend(FLOATS.map(|kind| {
                format!(
                    "{highp}{kind} cna_{name}({highp}{kind} p) {{ return {name}(p) * {ROWS}.x; }}\n"
                )
            }));
        }
        let mut shift = "0.0";
        // For each open bracket, whether it encloses the arguments of `interpolateAtOffset`.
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
                        is_code && before == "interpolateAtOffset" && y_dependent.contains(&before),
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
                // The shader's own overloads are renamed too, so that they overload the generated functions.
                _ if DERIVATIVES.contains(&token)
                    && y_dependent.contains(&token)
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

    /// The layout redeclaration of `gl_FragCoord` that starts at token `at`, if any. The origin is always at
    /// the top, whatever it declares.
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

/// GLSL for a point in the unit square, with y flipped if the y scale satisfies `comparison` with 0.
fn mirrored(name: &str, comparison: &str) -> String {
    format!("vec2({name}.x, {ROWS}.x {comparison} 0.0 ? 1.0 - {name}.y : {name}.y)")
}

fn push(text: &mut String, token: &str) {
    text.extend([token, if token == ";" { "\n" } else { " " }]);
}
