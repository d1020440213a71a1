//! The vertex shader for a fragment-only effect: the sprite shader, with outputs that match the fragment shader.

use crate::effects::glsl::{Declarations, Glsl, Variable};
use crate::effects::stock::{Define, Shader, Variant};
use crate::error::Result;
use crate::graphics::PixelCenter;

/// The varyings that a fragment shader can read: name, type, and value in the vertex shader. The index in this
/// list is the location.
const OUTPUTS: [[&str; 3]; 2] = [["vTexCoord", "vec2", "uv"], ["vColor", "vec4", "tint"]];

/// The index in `OUTPUTS` that feeds an input, matched by name or else by location.
fn role(input: &Variable) -> Option<usize> {
    OUTPUTS.iter().position(|[name, ..]| *name == input.name).or(input.location.flatten())
}

pub(super) fn sprite_vertex(
    fragment: &Glsl,
    declared: &Declarations,
    center: PixelCenter,
) -> Result<Glsl> {
    // GLSL ES stages link only if their versions are identical.
    let version = Some(fragment.version()).filter(|version| version.is_es);
    let out = if version.is_some_and(|version| version.number == 100) { "varying" } else { "out" };
    let (mut outputs, mut writes) = (String::new(), String::new());
    for (index, [usual_name, kind, value]) in OUTPUTS.into_iter().enumerate() {
        let inputs = declared.with(&["in", "varying"]).filter(|input| role(input) == Some(index));
        let mut heads: Vec<(String, String)> = Vec::new();
        for input in inputs {
            let location = input.location.flatten().map(|n| format!("layout(location = {n})"));
            let interpolation = ["flat", "noperspective"].into_iter().find(|word| input.is(word));
            let head =
                format!("{} {}", location.unwrap_or_default(), interpolation.unwrap_or_default());
            let own_name = format!("cna_Output{index}_{}", heads.len());
            heads
                .push((head, if input.name == usual_name { input.name.clone() } else { own_name }));
        }
        if heads.is_empty() {
            heads.push((String::new(), usual_name.to_owned()));
        }
        for (head, name) in heads {
            outputs += &format!(" {head} {out} {kind} {name};");
            writes += &format!(" {name} = {value};");
        }
    }
    let defines = [format!("OUTPUTS{outputs}"), format!("WRITE_OUTPUTS(uv, tint){writes}")];
    let variant =
        Variant::of(Shader::Sprite).with(Define::TOP_LEFT, center == PixelCenter::Direct3D9);
    variant.stage("vertex", version, &["VERTEX", &defines[0], &defines[1]])
}
