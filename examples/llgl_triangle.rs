//! A rotating triangle, drawn with the LLGL binding alone.
//!
//! ```text
//! cargo run --no-default-features --features llgl --example llgl_triangle -- \
//!     [--frames N] [--screenshot OUT.png]
//! ```
//!
//! It runs until the window is closed or N frames have been drawn. The screenshot is of frame N,
//! or of the first.

#![forbid(unsafe_code)]

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use cna_llgl::anyhow::{Context, Result, bail};
use cna_llgl::bytemuck::{self, NoUninit};
use cna_llgl::llgl::*;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::pump_events::EventLoopExtPumpEvents;
use winit::window::{Window, WindowId};

const SIZE: Extent2D = Extent2D::new(800, 600);
const FRAME: Duration = Duration::from_micros(16_667);

const VERTEX_SHADER: &str = "#version 330
layout(location = 0) in vec2 position;
layout(location = 1) in vec4 color;
uniform float angle;
uniform float aspect;
out vec4 shade;
void main() {
    vec2 rotated = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * position;
    gl_Position = vec4(rotated.x / aspect, rotated.y, 0.0, 1.0);
    shade = color;
}";

const FRAGMENT_SHADER: &str = "#version 330
in vec4 shade;
out vec4 pixel;
void main() { pixel = shade; }";

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Vertex {
    position: [f32; 2],
    color: [u8; 4],
}

const TRIANGLE: [Vertex; 3] = [
    Vertex { position: [0.0, 0.8], color: [255, 0, 0, 255] },
    Vertex { position: [0.693, -0.4], color: [0, 255, 0, 255] },
    Vertex { position: [-0.693, -0.4], color: [0, 0, 255, 255] },
];

fn main() -> Result<()> {
    let (frames, screenshot) = parse_arguments()?;
    let (mut event_loop, mut events) = (event_loop()?, Events::default());
    event_loop.pump_app_events(Some(Duration::ZERO), &mut events);
    let window = events.opened.take().context("no window has opened")??;

    let system = RenderSystem::load(&RenderSystemDescriptor::default())?;
    let swap_chain = system.create_swap_chain(&Surface::new(&window, SIZE, 4)?)?;
    println!("LLGL {} on {}", version(), system.renderer_info()?.device_name);
    let vertices = create_vertices(&system)?;
    let pipeline = create_pipeline(&system)?;
    let commands = system.create_command_buffer(CommandBufferMode::Immediate)?;

    for frame in 1..=frames.unwrap_or(u32::MAX) {
        let started = Instant::now();
        event_loop.pump_app_events(Some(Duration::ZERO), &mut events);
        if events.is_closed {
            return Ok(());
        }
        // A minimised window may have no size.
        let PhysicalSize { width, height } = window.inner_size();
        if width.min(height) > 0 && Extent2D::new(width, height) != swap_chain.resolution() {
            swap_chain.resize_buffers(Extent2D::new(width, height))?;
        }
        let size = swap_chain.resolution();
        let angle = (frame - 1) as f32 * FRAME.as_secs_f32();

        commands.begin()?;
        let pass = commands.begin_render_pass(&swap_chain)?;
        pass.clear(ClearValue { color: Some([0.1, 0.1, 0.2, 1.0]), ..ClearValue::default() })?;
        pass.set_pipeline_state(&pipeline)?;
        pass.set_uniforms(0, &[angle, size.width as f32 / size.height as f32])?;
        pass.set_vertex_buffer(&vertices)?;
        pass.draw(0..3, 0..1)?;
        if let Some(path) = screenshot.as_ref().filter(|_| frame == frames.unwrap_or(1)) {
            save(&system, &pass, size, path)?;
        }
        pass.end_render_pass();
        commands.end()?;
        swap_chain.present()?;
        std::thread::sleep(FRAME.saturating_sub(started.elapsed()));
    }
    Ok(())
}

fn create_vertices(system: &RenderSystem) -> Result<Buffer> {
    let format = VertexFormat {
        attributes: vec![
            VertexAttribute { location: 0, format: Format::RG32Float, offset_bytes: 0 },
            VertexAttribute { location: 1, format: Format::RGBA8UNorm, offset_bytes: 8 },
        ],
        stride_bytes: size_of::<Vertex>() as u32,
        instance_divisor: 0,
    };
    let descriptor = BufferDescriptor::new(BufferUsage::Vertex(format), size_of_val(&TRIANGLE));
    Ok(system.create_buffer(&descriptor, Some(bytemuck::cast_slice(&TRIANGLE)))?)
}

fn create_pipeline(system: &RenderSystem) -> Result<PipelineState> {
    let vertex = system.create_shader(&ShaderDescriptor::new(ShaderType::Vertex, VERTEX_SHADER))?;
    let fragment =
        system.create_shader(&ShaderDescriptor::new(ShaderType::Fragment, FRAGMENT_SHADER))?;
    let mut layout = PipelineLayoutDescriptor::default();
    let float = |name| UniformDescriptor::new(name, UniformType::Float1, 1);
    layout.uniforms.extend([float("angle"), float("aspect")]);
    let layout = system.create_pipeline_layout(&layout)?;

    let mut descriptor = GraphicsPipelineDescriptor::new(&vertex, Some(&fragment));
    descriptor.pipeline_layout = Some(&layout);
    descriptor.state.rasterizer.multi_sample_enabled = true;
    Ok(system.create_graphics_pipeline_state(&descriptor)?)
}

fn save(
    system: &RenderSystem,
    pass: &RenderPassEncoder,
    size: Extent2D,
    path: &Path,
) -> Result<()> {
    let extent = [size.width, size.height, 1];
    let descriptor = TextureDescriptor::new(TextureType::Texture2D, Format::RGBA8UNorm, extent);
    let (texture, region) = (system.create_texture(&descriptor)?, descriptor.region(0, 0));
    pass.copy_texture_from_framebuffer(&texture, &region, [0, 0])?;
    let mut image = image::RgbaImage::new(size.width, size.height);
    system.read_texture(&texture, &region, &mut image)?;
    image.save(path).with_context(|| format!("cannot write {}", path.display()))
}

fn event_loop() -> Result<EventLoop<()>> {
    let mut builder = EventLoop::builder();
    // LLGL cannot draw into a Wayland window.
    #[cfg(target_os = "linux")]
    winit::platform::x11::EventLoopBuilderExtX11::with_x11(&mut builder);
    Ok(builder.build()?)
}

/// The window events since the last frame.
#[derive(Default)]
struct Events {
    opened: Option<Result<Window>>,
    is_closed: bool,
}

impl ApplicationHandler for Events {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let size = PhysicalSize::new(SIZE.width, SIZE.height);
        let attributes = Window::default_attributes().with_title("LLGL").with_inner_size(size);
        self.opened = Some(event_loop.create_window(attributes).context("cannot open a window"));
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.is_closed |= matches!(event, WindowEvent::CloseRequested | WindowEvent::Destroyed);
    }
}

fn parse_arguments() -> Result<(Option<u32>, Option<PathBuf>)> {
    let (mut frames, mut screenshot) = (None, None);
    let mut arguments = std::env::args().skip(1);
    while let Some(name) = arguments.next() {
        match (name.as_str(), arguments.next()) {
            ("--frames", Some(count)) => match count.parse() {
                Ok(count @ 1..) => frames = Some(count),
                _ => bail!("--frames takes a number from 1 up, not {count:?}"),
            },
            ("--screenshot", Some(path)) => screenshot = Some(path.into()),
            _ => bail!("usage: llgl_triangle [--frames N] [--screenshot OUT.png]"),
        }
    }
    Ok((frames, screenshot))
}
