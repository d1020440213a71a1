//! Links a vertex shader and a pixel shader into a GLSL program.

use std::borrow::Cow;

use super::translator::translate;
use super::{
    Body, MISSING_CHANNELS_UNIFORM, Port, REGISTER_UNIFORMS, Varying, Y_FLIP_UNIFORM, components,
    sampler_uniform,
};
use crate::error::{Result, bail, ensure};
use crate::semantic::{Semantic, Usage};
use crate::shader::{Code, SLOT_COUNT, Sampler, SamplerType, Shader, Stage};

const COLOR: Semantic = Semantic::new(Usage::Color, 0);
const TEXTURE_COORDINATE: Semantic = Semantic::new(Usage::TextureCoordinate, 0);

/// The component type of a vertex attribute. The shader always receives it converted to floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum InputType {
    /// Floats, or normalised integers.
    #[default]
    Float,
    /// Signed integers.
    Int,
    /// Unsigned integers.
    Uint,
}

/// The vertex attribute that feeds one of a vertex shader's [`inputs`](Shader::inputs).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct VertexInput {
    /// The attribute's location.
    pub location: u8,
    /// The attribute's component type.
    pub kind: InputType,
}

/// The settings other than the shaders that affect the generated GLSL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LinkOptions {
    /// The vertex attributes, in the order of the vertex shader's [`inputs`](Shader::inputs).
    pub inputs: [VertexInput; 16],
    /// The texture type in each slot, for samplers that declare none.
    pub shapes: [SamplerType; 16],
    /// Whether `VPOS` has pixel centres at integers, as in Direct3D 9, instead of at half-integers.
    pub whole_pixel_centers: bool,
}

/// The vertex stage of a [`Program`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum VertexStage {
    /// The source of a complete vertex shader.
    Source(String),
    /// There is no vertex shader. The caller inserts these two snippets, each of one line, into its own.
    Outputs {
        /// The declarations of the outputs that the fragment shader reads.
        declarations: String,
        /// Statements that write all those outputs from a `vec2 uv` and a `vec4 tint`.
        assignments: String,
    },
}

/// A pair of shaders in GLSL 4.50, for a clip space whose depth runs from 0 to w.
#[derive(Clone, Debug)]
pub struct Program {
    /// The vertex stage.
    pub vertex: VertexStage,
    /// The fragment shader's source.
    pub fragment: String,
    /// The samplers of both stages, each with its texture type set.
    pub samplers: Vec<Sampler>,
    /// Whether the vertex shader writes `gl_PointSize`.
    pub writes_point_size: bool,
}

/// Translates a pair of shaders to GLSL. With no pixel shader, the output is `COLOR0` times the texture in slot 0.
///
/// # Errors
///
/// Fails if a shader is for the wrong stage, or its instructions are invalid or exceed a limit.
pub fn link(
    vertex: Option<&Shader>,
    pixel: Option<&Shader>,
    options: &LinkOptions,
) -> Result<Program> {
    let mut samplers: Vec<Sampler> = Vec::new();
    let (pixel_head, pixel_body) = match pixel {
        Some(shader) => prepare(shader, Stage::Pixel, options, &mut samplers)?,
        None => {
            samplers.push(Sampler { slot: 0, shape: Some(SamplerType::Texture2D), object: None });
            (head(Stage::Pixel, [0; 3], &samplers), Cow::Owned(modulating_body()))
        }
    };
    let mut varyings: Vec<Varying> = Vec::new();
    for port in &pixel_body.inputs {
        if !varyings.contains(&port.varying) {
            varyings.push(port.varying);
        }
    }
    // OpenGL guarantees a vertex shader only 64 output components.
    ensure!(
        varyings.len() <= 16,
        Limit,
        "a pixel shader has {} inputs; the limit is 16",
        varyings.len()
    );
    let declarations: String =
        (0..varyings.len()).map(|index| format!("out vec4 varying{index}; ")).collect();
    let fragment = pixel_head + &fragment_source(&pixel_body, &varyings, options);
    let Some(shader) = vertex else {
        let assignment = |(index, &varying): (usize, &Varying)| {
            let value = match varying {
                Varying::Semantic(COLOR) => "tint",
                Varying::Semantic(TEXTURE_COORDINATE) => "vec4(uv, 0.0, 1.0)",
                _ => unwritten(varying),
            };
            format!("varying{index} = {value}; ")
        };
        let assignments = varyings.iter().enumerate().map(assignment).collect();
        let vertex = VertexStage::Outputs { declarations, assignments };
        return Ok(Program { vertex, fragment, samplers, writes_point_size: false });
    };
    let (head, body) = prepare(shader, Stage::Vertex, options, &mut samplers)?;
    let source = head + &declarations + &vertex_source(shader, &body, &varyings, options);
    let (vertex, writes_point_size) = (VertexStage::Source(source), body.writes_point_size);
    Ok(Program { vertex, fragment, samplers, writes_point_size })
}

/// Returns a shader's uniform declarations and its body, and appends its samplers to `all`.
fn prepare<'a>(
    shader: &'a Shader,
    stage: Stage,
    options: &LinkOptions,
    all: &mut Vec<Sampler>,
) -> Result<(String, Cow<'a, Body>)> {
    if shader.stage != stage {
        bail!(Damaged, "a pass has a {:?} shader as its {stage:?} shader", shader.stage);
    }
    let first = all.len();
    all.extend(shader.samplers.iter().map(|&sampler| Sampler {
        shape: sampler.shape.or(options.shapes.get(sampler.slot).copied()),
        ..sampler
    }));
    let body = match &shader.code {
        Code::Bytecode(code) => Cow::Owned(translate(code, shader, &all[first..])?),
        Code::Glsl(body) => Cow::Borrowed(body),
    };
    Ok((head(stage, shader.register_counts, &all[first..]), body))
}

fn head(stage: Stage, counts: [usize; 3], samplers: &[Sampler]) -> String {
    let mut text =
        format!("#version 450\nuniform vec4 {MISSING_CHANNELS_UNIFORM}[{SLOT_COUNT}];\n");
    let arrays = ["vec4", "ivec4", "bool"].into_iter().zip(REGISTER_UNIFORMS[stage as usize]);
    for ((kind, name), count) in arrays.zip(counts).filter(|&(_, count)| count > 0) {
        text += &format!("uniform {kind} {name}[{count}];\n");
    }
    for sampler in samplers {
        let kind = ["2D", "Cube", "3D"][sampler.shape.unwrap_or_default() as usize];
        text += &format!("uniform sampler{kind} {};\n", sampler_uniform(sampler.slot));
    }
    text
}

fn modulating_body() -> Body {
    let slot = sampler_uniform(0);
    Body {
        text: format!(
            "vec4 tint, uv;\nvoid run() {{ colors[0] = tint * texture({slot}, uv.xy); }}\n"
        ),
        inputs: vec![Port::whole(COLOR, "tint"), Port::whole(TEXTURE_COORDINATE, "uv")],
        color_mask: 1,
        ..Body::default()
    }
}

/// The value of a pixel shader input that the vertex shader does not write.
fn unwritten(varying: Varying) -> &'static str {
    if varying == Varying::Semantic(COLOR) { "vec4(1.0)" } else { "vec4(0.0, 0.0, 0.0, 1.0)" }
}

fn vertex_source(
    shader: &Shader,
    body: &Body,
    varyings: &[Varying],
    options: &LinkOptions,
) -> String {
    // All passes of a technique must compute the same depth for a vertex.
    let (mut text, mut main) = (String::from("\ninvariant gl_Position;\n"), String::new());
    for (index, (&semantic, input)) in shader.inputs.iter().zip(options.inputs).enumerate() {
        let (location, kind) = (input.location, ["vec4", "ivec4", "uvec4"][input.kind as usize]);
        text += &format!("layout(location = {location}) in {kind} attribute{index};\n");
        for port in body.inputs.iter().filter(|port| port.varying == Varying::Semantic(semantic)) {
            main += &format!("{} = vec4(attribute{index});\n", port.variable);
        }
    }
    main += "run();\n";
    for (index, &varying) in varyings.iter().enumerate() {
        main += &format!("varying{index} = {};\n", unwritten(varying));
        for port in body.outputs.iter().filter(|port| port.varying == varying) {
            let mask = components(port.mask);
            main += &format!("varying{index}.{mask} = {}.{mask};\n", port.variable);
        }
    }
    format!("{text}{}void main() {{\n{main}}}\n", body.text)
}

fn fragment_source(body: &Body, varyings: &[Varying], options: &LinkOptions) -> String {
    let mut text = format!("uniform vec2 {Y_FLIP_UNIFORM};\nvec2 rows;\n");
    text += "vec4 pixel_position, colors[4];\n";
    let shift = if options.whole_pixel_centers { "0.5" } else { "0.0" };
    let mut main = format!(
        "rows = {Y_FLIP_UNIFORM};\npixel_position = gl_FragCoord;\n\
         pixel_position.y = pixel_position.y * rows.x + rows.y;\npixel_position.xy -= {shift};\n"
    );
    for (index, &varying) in varyings.iter().enumerate() {
        let ports = body.inputs.iter().filter(|port| port.varying == varying);
        let centroid = if ports.clone().any(|port| port.is_centroid) { "centroid " } else { "" };
        text += &format!("{centroid}in vec4 varying{index};\n");
        for port in ports {
            let mask = components(port.mask);
            main += &format!("{}.{mask} = varying{index}.{mask};\n", port.variable);
        }
    }
    let mut after = String::new();
    for index in (0..4).filter(|index| body.color_mask >> index & 1 != 0) {
        text += &format!("layout(location = {index}) out vec4 target{index};\n");
        main += &format!("colors[{index}] = vec4(0.0);\n");
        after += &format!("target{index} = colors[{index}];\n");
    }
    format!("{text}{}void main() {{\n{main}run();\n{after}}}\n", body.text)
}
