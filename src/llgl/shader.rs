//! Shaders.

use std::cell::RefCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::{Rc, Weak};

use super::object::{Object, caught};
use super::program::LinkedShaders;
use super::{BindingDescriptor, BindingType, RenderSystem, UniformDescriptor, ffi};
use crate::descriptor::{AttributeReflection, Format, MAX_LOCATIONS, UniformType, llgl_enum};
use crate::error::{Result, bail, ensure};

/// OpenGL streams out up to 64 components, with markers such as `gl_NextBuffer` between them.
const MAX_OUTPUTS: usize = 128;

llgl_enum! {
    /// A shader stage.
    ShaderType {
        Vertex = 1, TessControl = 2, TessEvaluation = 3, Geometry = 4, Fragment = 5, Compute = 6,
    }
}

/// Describes a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShaderDescriptor<'a> {
    /// The stage.
    pub shader_type: ShaderType,
    /// The GLSL source code.
    pub source: &'a str,
    /// Vertex attribute names. An input with one of these names and no `layout(location)` gets the name's index as
    /// its location.
    pub input_attribs: &'a [&'a str],
    /// The outputs that stream output writes, interleaved, if this is the last stage before the fragment shader.
    ///
    /// `gl_NextBuffer` advances to the next buffer. A shader can instead declare them with `xfb_offset`.
    pub output_attribs: &'a [&'a str],
}

impl<'a> ShaderDescriptor<'a> {
    /// Describes a shader that sets its own attribute locations.
    pub const fn new(shader_type: ShaderType, source: &'a str) -> Self {
        Self { shader_type, source, input_attribs: &[], output_attribs: &[] }
    }
}

/// The active resources and inputs of one shader, linked on its own.
///
/// A pipeline's [`reflection`](super::PipelineState::reflection) has more detail.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShaderReflection {
    /// Blocks, textures and their samplers.
    pub resources: Vec<BindingDescriptor>,
    /// Uniforms, the members of blocks among them. An array is named `name[0]`.
    pub uniforms: Vec<UniformDescriptor>,
    /// The inputs of a vertex shader.
    pub input_attribs: Vec<AttributeReflection>,
}

handle! {
    /// A compiled shader.
    Shader(ShaderData)
}

pub(super) struct ShaderData {
    pub object: Object<ffi::Shader>,
    shader_type: ShaderType,
    report: String,
    /// A hash of the shader's descriptor.
    pub fingerprint: u64,
    /// The programs whose first stage this is.
    pub programs: RefCell<Vec<Weak<LinkedShaders>>>,
}

/// Checks a name that LLGL will read as a C string.
pub(super) fn check_name(name: &str) -> Result<()> {
    ensure!(
        !name.is_empty() && !name.contains('\0') && !name.starts_with("gl_"),
        InvalidArgument,
        "the name {name:?} is empty, contains a NUL or starts with gl_"
    );
    Ok(())
}

impl RenderSystem {
    /// Compiles a shader.
    ///
    /// # Errors
    ///
    /// - [`Shader`](crate::ErrorKind::Shader) if it does not compile, or is a vertex shader that
    ///   cannot stream its outputs. The message is the compiler's, with nothing added.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for a NUL in the source, or an invalid name.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for more than 16 input names or 128 output
    ///   names, or any on a stage that has none.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if the device lacks the stage.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) during stream output.
    pub fn create_shader(&self, descriptor: &ShaderDescriptor<'_>) -> Result<Shader> {
        let context = &self.0;
        let ShaderDescriptor { shader_type, source, input_attribs, output_attribs } = *descriptor;
        let has = &context.ready()?.caps.features;
        context.check_can_link()?;
        let (offered, max_outputs) = match shader_type {
            ShaderType::Vertex => (true, MAX_OUTPUTS),
            ShaderType::TessControl => (has.has_tessellation_shaders, 0),
            ShaderType::TessEvaluation => (has.has_tessellation_shaders, MAX_OUTPUTS),
            ShaderType::Geometry => (has.has_geometry_shaders, MAX_OUTPUTS),
            ShaderType::Fragment => (true, 0),
            ShaderType::Compute => (has.has_compute_shaders, 0),
        };
        ensure!(offered, Unsupported, "the device has no {shader_type:?} shaders");
        ensure!(
            output_attribs.len() <= max_outputs,
            OutOfRange,
            "a {shader_type:?} shader takes up to {max_outputs} output names, not {}",
            output_attribs.len()
        );
        for name in output_attribs {
            check_name(name.strip_prefix("gl_").unwrap_or(name))?;
        }
        ensure!(!source.contains('\0'), InvalidArgument, "a shader's source cannot contain a NUL");
        let count = input_attribs.len();
        let limit = if shader_type == ShaderType::Vertex { MAX_LOCATIONS as usize } else { 0 };
        ensure!(
            count <= limit,
            OutOfRange,
            "a {shader_type:?} shader takes up to {limit} input names, not {count}"
        );
        input_attribs.iter().copied().try_for_each(check_name)?;
        // LLGL links a shader on its own to reflect it, and continues if that fails. Mesa then crashes.
        let streams = shader_type == ShaderType::Vertex
            && (!output_attribs.is_empty() || source.contains("xfb_"));
        let gl = context.gl().filter(|_| streams);
        if let Some(fault) = gl.and_then(|gl| gl.stream_output_link_error(source, output_attribs)) {
            bail!(Shader, "{}", fault.trim_end());
        }
        let input = |(location, name): (u32, &&str)| ffi::Attribute {
            name: (*name).to_owned(),
            format: Format::RGBA32Float as u32,
            location,
            offset: 0,
            stride: 0,
            divisor: 0,
        };
        let inputs: Vec<_> = (0..).zip(input_attribs).map(input).collect();
        let outputs: Vec<_> = (0..).zip(output_attribs).map(input).collect();
        // SAFETY: the device has the stage, the texts hold no NUL, and the shader is new.
        let object = unsafe {
            let created =
                ffi::create_shader(context.raw(), shader_type as u32, source, &inputs, &outputs);
            Object::adopt(context, created, ffi::release_shader, "creating a shader")
        }?;
        // SAFETY: the shader is alive.
        let ffi::Report { text, has_errors } = unsafe { ffi::shader_report(object.raw()) };
        let report = text.trim_end().to_owned();
        ensure!(!has_errors, Shader, "{report}");
        let programs = RefCell::default();
        let described = (shader_type, source, input_attribs, output_attribs);
        let fingerprint = BuildHasherDefault::<DefaultHasher>::new().hash_one(described);
        Ok(Shader(Rc::new(ShaderData { object, shader_type, report, fingerprint, programs })))
    }
}

impl Shader {
    /// The stage.
    pub fn shader_type(&self) -> ShaderType {
        self.0.shader_type
    }

    /// The compiler's warnings, or an empty string.
    pub fn report(&self) -> &str {
        &self.0.report
    }

    /// Links the shader on its own, and lists its active resources and inputs.
    ///
    /// # Errors
    ///
    /// - [`Driver`](crate::ErrorKind::Driver) for a failure inside LLGL.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) during stream output.
    pub fn reflect(&self) -> Result<ShaderReflection> {
        self.0.object.context.ready()?;
        self.0.object.context.check_can_link()?;
        // SAFETY: the shader is alive and has compiled.
        let found = caught(unsafe { ffi::reflect_shader(self.0.object.raw()) }, "reflecting")?;
        let resource = |binding: ffi::Binding| {
            let binding_type = BindingType::from_native(binding.resource_type, binding.bind_flags)?;
            Some(BindingDescriptor::new(binding.name, binding_type, binding.slot))
        };
        let uniform = |uniform: ffi::Uniform| {
            let array_size = uniform.array_size.max(1) as usize;
            UniformDescriptor::new(uniform.name, uniform_type(uniform.kind), array_size)
        };
        let input = |ffi::Attribute { name, format, location, .. }| {
            let integer = INTEGER_INPUT_FORMATS.contains(&format);
            AttributeReflection { name, location, integer }
        };
        let placed = found.attributes.into_iter().filter(|input| !input.name.starts_with("gl_"));
        Ok(ShaderReflection {
            resources: found.resources.into_iter().filter_map(resource).collect(),
            uniforms: found.uniforms.into_iter().map(uniform).collect(),
            input_attribs: placed.map(input).collect(),
        })
    }

    pub(super) fn raw(&self) -> *mut ffi::Shader {
        self.0.object.raw()
    }
}

/// LLGL's 32-bit `UInt` and `SInt` formats of one to four components.
const INTEGER_INPUT_FORMATS: [u32; 8] = [11, 12, 24, 25, 38, 39, 52, 53];

fn uniform_type(native: u32) -> UniformType {
    use UniformType::*;
    #[rustfmt::skip]
    const ALL: [UniformType; 25] = [
        Float1, Float2, Float3, Float4, Int1, Int2, Int3, Int4, UInt1, UInt2, UInt3, UInt4,
        Bool1, Bool2, Bool3, Bool4, Float2x2, Float2x3, Float2x4, Float3x2, Float3x3, Float3x4,
        Float4x2, Float4x3, Float4x4,
    ];
    ALL.into_iter().find(|&known| known as u32 == native).unwrap_or(Undefined)
}
