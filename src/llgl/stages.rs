//! The shaders of one program, and the primitives that pass between them.

use std::ptr::null_mut;

use super::{Shader, ShaderType, ffi};
use crate::descriptor::PrimitiveTopology;
use crate::error::{Result, ensure};
use crate::opengl::Gl;

/// Each shader is of the stage that its field names.
#[derive(Clone, PartialEq)]
pub(super) struct Stages {
    /// A vertex shader, or a compute shader and then no other.
    pub first: Shader,
    /// Tessellation control and evaluation, geometry, and fragment.
    rest: [Option<Shader>; 4],
}

impl Stages {
    pub fn graphics(vertex: &Shader, rest: [Option<&Shader>; 4]) -> Result<Self> {
        use ShaderType::*;
        check_stage(vertex, Vertex)?;
        for (shader, stage) in
            rest.into_iter().zip([TessControl, TessEvaluation, Geometry, Fragment])
        {
            shader.map_or(Ok(()), |shader| check_stage(shader, stage))?;
        }
        ensure!(
            rest[0].is_none() || rest[1].is_some(),
            InvalidArgument,
            "a TessControl shader needs a TessEvaluation shader"
        );
        Ok(Self { first: vertex.clone(), rest: rest.map(Option::<&Shader>::cloned) })
    }

    pub fn compute(shader: &Shader) -> Result<Self> {
        check_stage(shader, ShaderType::Compute)?;
        Ok(Self { first: shader.clone(), rest: Default::default() })
    }

    pub fn is_compute(&self) -> bool {
        self.first.shader_type() == ShaderType::Compute
    }

    pub fn tessellates(&self) -> bool {
        self.rest[1].is_some()
    }

    /// Equal for shaders with equal descriptors.
    pub fn fingerprint(&self) -> Vec<u64> {
        [&self.first]
            .into_iter()
            .chain(self.rest.iter().flatten())
            .map(|s| s.0.fingerprint)
            .collect()
    }

    pub fn native(&self) -> ffi::Stages {
        let [tess_control, tess_evaluation, geometry, fragment] =
            self.rest.each_ref().map(|shader| shader.as_ref().map_or(null_mut(), Shader::raw));
        ffi::Stages { vertex: self.first.raw(), tess_control, tess_evaluation, geometry, fragment }
    }
}

fn check_stage(shader: &Shader, stage: ShaderType) -> Result<()> {
    let given = shader.shader_type();
    ensure!(given == stage, InvalidArgument, "expected a {stage:?} shader, not a {given:?} one");
    Ok(())
}

/// The input and output primitives of a linked program's tessellation and geometry stages. Each primitive type is
/// represented by its list topology.
#[derive(Clone, Copy, Default)]
pub(super) struct PrimitiveFlow {
    tessellated: Option<PrimitiveTopology>,
    geometry: Option<[PrimitiveTopology; 2]>,
}

impl PrimitiveFlow {
    pub fn of(gl: &Gl, program: glow::Program, stages: &Stages) -> Self {
        use PrimitiveTopology::*;
        let kind = |parameter: u32| match gl.program_parameter(program, parameter) {
            glow::POINTS => PointList,
            glow::LINES | glow::LINE_STRIP | glow::ISOLINES => LineList,
            glow::LINES_ADJACENCY => LineListAdjacency,
            glow::TRIANGLES_ADJACENCY => TriangleListAdjacency,
            _ => TriangleList,
        };
        let tessellated = || match gl.program_parameter(program, glow::TESS_GEN_POINT_MODE) {
            0 => kind(glow::TESS_GEN_MODE),
            _ => PointList,
        };
        let geometry = |_| [glow::GEOMETRY_INPUT_TYPE, glow::GEOMETRY_OUTPUT_TYPE].map(kind);
        Self {
            tessellated: stages.tessellates().then(tessellated),
            geometry: stages.rest[2].as_ref().map(geometry),
        }
    }

    /// The primitive type that reaches stream output and the rasterizer from a draw of `topology`. Fails if the
    /// stages do not match, since OpenGL would draw nothing.
    pub fn output(self, topology: PrimitiveTopology) -> Result<PrimitiveTopology> {
        ensure!(
            (list_of(topology).is_none()) == self.tessellated.is_some(),
            InvalidArgument,
            "a patch topology and a TessEvaluation shader require each other, but the topology is {topology:?}"
        );
        let given = self.tessellated.or(list_of(topology)).unwrap_or(topology);
        let Some([takes, gives]) = self.geometry else { return Ok(given) };
        ensure!(
            takes == given,
            InvalidArgument,
            "the Geometry shader takes a {takes:?}, but would get a {given:?}"
        );
        Ok(gives)
    }
}

/// `None` for patches.
pub(super) fn list_of(topology: PrimitiveTopology) -> Option<PrimitiveTopology> {
    use PrimitiveTopology::*;
    match topology {
        PointList => Some(PointList),
        LineList | LineStrip => Some(LineList),
        LineListAdjacency | LineStripAdjacency => Some(LineListAdjacency),
        TriangleList | TriangleStrip => Some(TriangleList),
        TriangleListAdjacency | TriangleStripAdjacency => Some(TriangleListAdjacency),
        _ => None,
    }
}
