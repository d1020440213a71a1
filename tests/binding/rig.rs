//! A render system for one test, and shorthand for what tests build on it.

use std::fmt::Debug;
use std::ops::Deref;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use cna_llgl::ErrorKind::{InvalidArgument, InvalidOperation, OutOfRange, Unsupported};
pub use cna_llgl::bytemuck::{self, NoUninit};
pub use cna_llgl::llgl::*;
pub use cna_llgl::{ErrorKind, Result};
use log::Level;

pub type Pixel = [u8; 4];
pub const CLEAR: Pixel = [0; 4];
pub const RED: Pixel = [255, 0, 0, 255];
pub const GREEN: Pixel = [0, 255, 0, 255];
pub const BLUE: Pixel = [0, 0, 255, 255];

pub const MODES: [CommandBufferMode; 2] =
    [CommandBufferMode::Immediate, CommandBufferMode::Deferred];

/// One clockwise triangle that covers the viewport at the depth `z`, from no vertex buffer.
pub const COVER: &str = "uniform float z;
    void main() {
        gl_Position = vec4(gl_VertexID == 2 ? 3 : -1, gl_VertexID == 1 ? 3 : -1, z, 1);
    }";

/// Draws a point of `color` in the middle of column `x` of a target that is 4 wide and 1 high.
pub const POINTS: &str = "layout(location = 0) in float x; layout(location = 1) in vec4 color;
    out vec4 shade;
    void main() { gl_Position = vec4((x + 0.5) / 2 - 1, 0, 0, 1); shade = color; }";

static LOG: Mutex<Vec<(Level, String)>> = Mutex::new(Vec::new());

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        LOG.lock().unwrap().push((record.level(), record.args().to_string()));
    }

    fn flush(&self) {}
}

/// Empties the log.
pub fn take_log() -> Vec<(Level, String)> {
    std::mem::take(&mut LOG.lock().unwrap())
}

/// A process has one render system at a time, so tests run one after another.
pub fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let guard = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(log::LevelFilter::Debug);
    }
    take_log();
    guard
}

/// Runs `test` without and with the debug layer, and fails if that or OpenGL reports an error.
pub fn run(test: impl Fn(&Rig) -> Result<()>) -> Result<()> {
    run_with(RenderSystemDescriptor::default(), 1, test)
}

pub fn run_with(
    mut descriptor: RenderSystemDescriptor,
    samples: u32,
    test: impl Fn(&Rig) -> Result<()>,
) -> Result<()> {
    let _turn = turn();
    for debug in [false, true] {
        descriptor.debug = debug;
        test(&Rig::new(&descriptor, samples)?)?;
        let errors: Vec<_> =
            take_log().into_iter().filter(|entry| entry.0 == Level::Error).collect();
        assert_eq!(errors, [], "with debug {debug}");
    }
    Ok(())
}

/// [`crate::child::passed_in_child`], in turn with the other tests.
pub fn passed_in_child(environment: &[(&str, &str)]) -> bool {
    // The pipes would count as a leak in whichever test is running.
    let _turn = turn();
    crate::child::passed_in_child(environment)
}

/// Asserts that a call was refused, and why.
#[track_caller]
pub fn refused<T: Debug>(outcome: Result<T>, kind: ErrorKind, words: &str) {
    let error = outcome.expect_err("the call should have been refused");
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

/// The default value, changed by `change`.
pub fn with<T: Default>(change: impl FnOnce(&mut T)) -> T {
    let mut value = T::default();
    change(&mut value);
    value
}

pub fn floats(pixel: Pixel) -> [f32; 4] {
    pixel.map(|channel| f32::from(channel) / 255.0)
}

pub fn color(pixel: Pixel) -> ClearValue {
    ClearValue { color: Some(floats(pixel)), ..ClearValue::default() }
}

pub fn flat(format: Format, width: u32, height: u32) -> TextureDescriptor {
    TextureDescriptor::new(TextureType::Texture2D, format, [width, height, 1])
}

pub fn whole(texture: &Texture) -> AttachmentDescriptor {
    AttachmentDescriptor::new(texture, 0, 0)
}

/// Vertices of one attribute.
pub fn stream(location: u32, format: Format, instance_divisor: u32) -> VertexFormat {
    let attributes = vec![VertexAttribute { location, format, offset_bytes: 0 }];
    VertexFormat { attributes, stride_bytes: format.size_bytes(), instance_divisor }
}

pub fn topology(primitive_topology: PrimitiveTopology) -> GraphicsState {
    with(|state: &mut GraphicsState| state.primitive_topology = primitive_topology)
}

/// A texture named `name` and its sampler, as bindings.
pub fn sampled(name: &str, slot: u32) -> [BindingDescriptor; 2] {
    [BindingType::Texture, BindingType::Sampler]
        .map(|kind| BindingDescriptor::new(name, kind, slot))
}

pub struct Rig {
    pub system: RenderSystem,
    /// 4×4, and hidden.
    pub swap_chain: SwapChain,
}

impl Deref for Rig {
    type Target = RenderSystem;

    fn deref(&self) -> &RenderSystem {
        &self.system
    }
}

impl Rig {
    pub fn new(descriptor: &RenderSystemDescriptor, samples: u32) -> Result<Self> {
        let system = RenderSystem::load(descriptor)?;
        let swap_chain =
            system.create_swap_chain(&Surface::hidden(Extent2D::new(4, 4), samples)?)?;
        Ok(Self { system, swap_chain })
    }

    pub fn buffer<T: NoUninit>(&self, usage: BufferUsage, data: &[T]) -> Result<Buffer> {
        let descriptor = BufferDescriptor::new(usage, size_of_val(data));
        self.create_buffer(&descriptor, Some(bytemuck::cast_slice(data)))
    }

    pub fn indices(&self, indices: &[u16]) -> Result<Buffer> {
        self.buffer(BufferUsage::Index(Format::R16UInt), indices)
    }

    /// Vertices for [`POINTS`]: vertex n is in column n.
    pub fn points(&self, colors: &[Pixel]) -> Result<Buffer> {
        let mut format = stream(0, Format::R32Float, 0);
        let color = VertexAttribute { location: 1, format: Format::RGBA8UNorm, offset_bytes: 4 };
        format.attributes.push(color);
        format.stride_bytes = 8;
        let vertex = |(x, &color): (u8, &Pixel)| [f32::from(x).to_ne_bytes(), color];
        self.buffer(BufferUsage::Vertex(format), &(0..).zip(colors).map(vertex).collect::<Vec<_>>())
    }

    /// A texture of one row.
    pub fn row(&self, pixels: &[Pixel]) -> Result<Texture> {
        let descriptor = flat(Format::RGBA8UNorm, pixels.len() as u32, 1);
        let texture = self.create_texture(&descriptor)?;
        self.write_texture(&texture, &descriptor.region(0, 0), pixels.as_flattened())?;
        Ok(texture)
    }

    pub fn nearest(&self) -> Result<Sampler> {
        self.create_sampler(&with(|sampler: &mut SamplerDescriptor| {
            sampler.min_filter = SamplerFilter::Nearest;
            sampler.mag_filter = SamplerFilter::Nearest;
            sampler.mip_map_filter = SamplerFilter::Nearest;
        }))
    }

    /// `body` is GLSL 4.50 without its first line.
    pub fn shader(&self, stage: ShaderType, body: &str) -> Result<Shader> {
        self.create_shader(&ShaderDescriptor::new(stage, &format!("#version 450\n{body}")))
    }

    pub fn layout(
        &self,
        bindings: &[BindingDescriptor],
        uniforms: &[(&str, UniformType, usize)],
    ) -> Result<PipelineLayout> {
        self.create_pipeline_layout(&with(|layout: &mut PipelineLayoutDescriptor| {
            layout.bindings = bindings.to_vec();
            let uniform = |&(name, kind, count)| UniformDescriptor::new(name, kind, count);
            layout.uniforms = uniforms.iter().map(uniform).collect();
        }))
    }

    /// The fragment shader has the output `pixel` declared for it.
    pub fn pipeline(
        &self,
        [vertex, fragment]: [&str; 2],
        layout: Option<&PipelineLayout>,
        state: GraphicsState,
    ) -> Result<PipelineState> {
        let vertex = self.shader(ShaderType::Vertex, vertex)?;
        let fragment = format!("layout(location = 0) out vec4 pixel; {fragment}");
        let fragment = self.shader(ShaderType::Fragment, &fragment)?;
        let mut descriptor = GraphicsPipelineDescriptor::new(&vertex, Some(&fragment));
        (descriptor.pipeline_layout, descriptor.state) = (layout, state);
        self.create_graphics_pipeline_state(&descriptor)
    }

    /// A pipeline of any stages, the vertex shader first. The last before the fragment shader
    /// streams `outputs`.
    pub fn staged(
        &self,
        stages: &[(ShaderType, &str)],
        outputs: &[&str],
        state: GraphicsState,
    ) -> Result<PipelineState> {
        let last = stages.iter().rposition(|stage| stage.0 != ShaderType::Fragment);
        let compile = |(index, &(stage, body)): (usize, &(ShaderType, &str))| {
            let source = format!("#version 450\n{body}");
            let mut descriptor = ShaderDescriptor::new(stage, &source);
            descriptor.output_attribs = if Some(index) == last { outputs } else { &[] };
            self.create_shader(&descriptor)
        };
        let shaders = stages.iter().enumerate().map(compile).collect::<Result<Vec<_>>>()?;
        let find = |stage| shaders.iter().find(|shader| shader.shader_type() == stage);
        let mut descriptor =
            GraphicsPipelineDescriptor::new(&shaders[0], find(ShaderType::Fragment));
        descriptor.tess_control_shader = find(ShaderType::TessControl);
        descriptor.tess_evaluation_shader = find(ShaderType::TessEvaluation);
        descriptor.geometry_shader = find(ShaderType::Geometry);
        descriptor.state = state;
        self.create_graphics_pipeline_state(&descriptor)
    }

    /// Waits for a query.
    pub fn measured(&self, heap: &QueryHeap, query: u32) -> Result<u64> {
        self.command_queue().wait_idle()?;
        Ok(self.command_queue().query_result(heap, query)?.expect("all work has finished"))
    }

    /// Covers the viewport with what `fragment` computes.
    pub fn cover(&self, fragment: &str, layout: &PipelineLayout) -> Result<PipelineState> {
        self.pipeline([COVER, fragment], Some(layout), GraphicsState::default())
    }

    /// A pipeline for [`fill`].
    pub fn solid(&self, change: impl FnOnce(&mut GraphicsState)) -> Result<PipelineState> {
        let uniforms = [("tint", UniformType::Float4, 1), ("z", UniformType::Float1, 1)];
        let fragment = "uniform vec4 tint; void main() { pixel = tint; }";
        self.pipeline([COVER, fragment], Some(&self.layout(&[], &uniforms)?), with(change))
    }

    /// A pipeline for [`points`](Self::points).
    pub fn plot(&self) -> Result<PipelineState> {
        let state =
            with(|s: &mut GraphicsState| s.primitive_topology = PrimitiveTopology::PointList);
        self.pipeline([POINTS, "in vec4 shade; void main() { pixel = shade; }"], None, state)
    }

    pub fn target(&self, colors: &[&Texture], depth: Option<&Texture>) -> Result<RenderTarget> {
        self.create_render_target(&with(|target: &mut RenderTargetDescriptor| {
            target.color_attachments = colors.iter().copied().map(whole).collect();
            target.depth_stencil_attachment = depth.map(whole);
        }))
    }

    /// Records `work` and runs it.
    pub fn submit(
        &self,
        mode: CommandBufferMode,
        work: impl FnOnce(&CommandBuffer) -> Result<()>,
    ) -> Result<()> {
        let commands = self.create_command_buffer(mode)?;
        commands.begin()?;
        work(&commands)?;
        commands.end()?;
        self.command_queue().submit(&commands)
    }

    /// What `work` draws into a new target of zeros, with depth 1 and stencil 0.
    pub fn render(
        &self,
        mode: CommandBufferMode,
        [width, height]: [u32; 2],
        work: impl FnOnce(&RenderPassEncoder) -> Result<()>,
    ) -> Result<Vec<Pixel>> {
        let texture = self.create_texture(&flat(Format::RGBA8UNorm, width, height))?;
        let depth = self.create_texture(&flat(Format::D24UNormS8UInt, width, height))?;
        let target = self.target(&[&texture], Some(&depth))?;
        self.submit(mode, |commands| work(&commands.begin_render_pass(&target)?))?;
        self.read(&texture, 0, 0)
    }

    /// As [`render`](Self::render), immediately and into one row.
    pub fn render_row(
        &self,
        width: u32,
        work: impl FnOnce(&RenderPassEncoder) -> Result<()>,
    ) -> Result<Vec<Pixel>> {
        self.render(CommandBufferMode::Immediate, [width, 1], work)
    }

    /// What `work` draws into a back buffer.
    pub fn render_window(
        &self,
        mode: CommandBufferMode,
        swap_chain: &SwapChain,
        work: impl FnOnce(&RenderPassEncoder) -> Result<()>,
    ) -> Result<Vec<Pixel>> {
        let Extent2D { width, height } = swap_chain.resolution();
        let descriptor = flat(Format::RGBA8UNorm, width, height);
        let texture = self.create_texture(&descriptor)?;
        self.submit(mode, |commands| {
            let pass = commands.begin_render_pass(swap_chain)?;
            pass.clear(ClearValue { depth: Some(1.0), stencil: Some(0), ..color(CLEAR) })?;
            work(&pass)?;
            pass.copy_texture_from_framebuffer(&texture, &descriptor.region(0, 0), [0, 0])
        })?;
        self.read(&texture, 0, 0)
    }

    pub fn read<T: bytemuck::Pod>(
        &self,
        texture: &Texture,
        level: u32,
        layer: u32,
    ) -> Result<Vec<T>> {
        let region = texture.descriptor().region(level, layer);
        let mut data = vec![0xAB; region.size_bytes(texture.descriptor().format)];
        self.read_texture(texture, &region, &mut data)?;
        Ok(bytemuck::pod_collect_to_vec(&data))
    }

    pub fn contents<T: bytemuck::Pod>(&self, buffer: &Buffer) -> Result<Vec<T>> {
        let mut data = vec![0xAB; buffer.descriptor().size_bytes];
        self.read_buffer(buffer, 0, &mut data)?;
        Ok(bytemuck::pod_collect_to_vec(&data))
    }
}

/// Covers the viewport with a [`Rig::solid`] pipeline.
pub fn fill(pass: &RenderPassEncoder, pipeline: &PipelineState, tint: Pixel, z: f32) -> Result<()> {
    let [r, g, b, a] = floats(tint);
    pass.set_pipeline_state(pipeline)?;
    pass.set_uniforms(0, &[r, g, b, a, z])?;
    pass.draw(0..3, 0..1)
}

/// Limits drawing to some columns of a target of one row.
pub fn columns(pass: &RenderPassEncoder, first: u8, count: u8) -> Result<()> {
    pass.set_viewport(Viewport::new(first.into(), 0.0, count.into(), 1.0))
}
