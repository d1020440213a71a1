//! The LLGL driver. It uses only the public binding, and one immediate command buffer.

mod compute;
mod objects;
mod program;

use std::ops::Range;
use std::time::Duration;

use self::compute::ComputeProgram;
use self::objects::Object;
use self::program::ShaderPair;
use super::slab::Slab;
use super::{
    Attachment, Dispatch, Draw, DrawCommand, Driver, DriverInfo, Id, MAX_TEXTURE_SLOTS, MultiDraw,
    NullDriver, ProgramError, ProgramSource, TargetDescriptor,
};
use crate::error::{Result, error};
use crate::llgl::{
    AttachmentDescriptor, BufferDescriptor, BufferUsage, ClearValue, ClippingRange, CommandBuffer,
    CommandBufferMode, CommandQueue, Extent2D, Format, GraphicsState, ProgramReflection, QueryType,
    RenderPassEncoder, RenderSystem, RenderSystemDescriptor, RenderTargetDescriptor,
    RendererModule, SamplerDescriptor, Scissor, ScreenOrigin, Surface, SwapChain, Texture,
    TextureDescriptor, TextureRegion, TextureSwizzle, TextureType, TextureViewDescriptor, Viewport,
};

/// Opens LLGL's OpenGL module on `surface`.
pub(crate) fn open(surface: &Surface, debug: bool) -> Result<Box<dyn Driver>> {
    let (system, swap_chain) = load(RendererModule::OpenGL, surface, debug)?;
    let caps = system.rendering_caps()?;
    let info = DriverInfo {
        device_name: system.renderer_info()?.device_name.clone(),
        max_2d_texture_size: caps.limits.max_2d_texture_size,
        max_3d_texture_size: caps.limits.max_3d_texture_size,
        max_cube_texture_size: caps.limits.max_cube_texture_size,
        max_color_attachments: caps.limits.max_color_attachments,
        max_anisotropy: caps.limits.max_anisotropy,
        max_storage_block_bytes: caps.limits.max_storage_buffer_size,
        has_compressed_formats: caps.features.has_compressed_formats,
    };
    let commands = system.create_command_buffer(CommandBufferMode::Immediate)?;
    commands.begin()?;
    Ok(Box::new(LlglDriver {
        info,
        pass: None,
        commands,
        objects: Slab::new(),
        vertices: None,
        program: None,
        first_block: 0,
        samplers: Default::default(),
        capture: None,
        queue: system.command_queue(),
        swap_chain,
        system,
    }))
}

/// Opens LLGL's Null module on `surface`, under a driver that draws nothing.
pub(crate) fn open_null(surface: &Surface, debug: bool) -> Result<Box<dyn Driver>> {
    Ok(Box::new(NullDriver::new(load(RendererModule::Null, surface, debug)?)))
}

fn load(
    module: RendererModule,
    surface: &Surface,
    debug: bool,
) -> Result<(RenderSystem, SwapChain)> {
    let clipping_range = ClippingRange::ZeroToOne;
    let system = RenderSystem::load(&RenderSystemDescriptor { module, debug, clipping_range })?;
    let swap_chain = system.create_swap_chain(surface)?;
    Ok((system, swap_chain))
}

struct LlglDriver {
    info: DriverInfo,
    pass: Option<RenderPassEncoder>,
    /// Always in the recording state.
    commands: CommandBuffer,
    objects: Slab<Object>,
    /// The vertex buffer or array that the pass's last draw bound.
    vertices: Option<Id>,
    /// The program of the pass's last pipeline, and the binding of its first uniform block.
    program: Option<Id>,
    first_block: u32,
    /// The samplers that have been bound since the program was.
    samplers: [Option<Id>; MAX_TEXTURE_SLOTS],
    /// The staging texture for reading the back buffer.
    capture: Option<Texture>,
    queue: CommandQueue,
    swap_chain: SwapChain,
    system: RenderSystem,
}

impl LlglDriver {
    #[inline]
    fn pass(&self) -> Result<&RenderPassEncoder> {
        self.pass.as_ref().ok_or_else(|| error!(InvalidOperation, "no render pass is open"))
    }

    /// Drops the command buffer's references to bound objects, so that releasing one frees it.
    fn unbind(&self) -> Result<()> {
        self.commands.end()?;
        self.commands.begin()
    }

    fn attachments(&self, attachments: &[Attachment]) -> Vec<AttachmentDescriptor> {
        let convert = |&Attachment { texture, array_layer }: &Attachment| {
            AttachmentDescriptor::new(self.objects[texture].texture(), 0, array_layer)
        };
        attachments.iter().map(convert).collect()
    }
}

impl Driver for LlglDriver {
    fn info(&self) -> &DriverInfo {
        &self.info
    }

    fn sample_counts(&self, format: Format) -> Vec<u32> {
        self.system.sample_counts(format).expect("there is a swap chain, and nothing is mapped")
    }

    fn live_objects(&self) -> usize {
        self.objects.len()
    }

    fn create_buffer(&mut self, usage: BufferUsage, data: &[u8]) -> Result<Id> {
        let buffer =
            self.system.create_buffer(&BufferDescriptor::new(usage, data.len()), Some(data))?;
        Ok(self.objects.insert(Object::Buffer(buffer)))
    }

    fn create_readback_buffer(&mut self, data: &[u8]) -> Result<Id> {
        let mut descriptor = BufferDescriptor::new(BufferUsage::Storage, data.len());
        descriptor.cpu_access = true;
        Ok(self.objects.insert(Object::Buffer(self.system.create_buffer(&descriptor, Some(data))?)))
    }

    fn write_buffer(&mut self, buffer: Id, offset_bytes: usize, data: &[u8]) -> Result<()> {
        self.system.write_buffer(self.objects[buffer].buffer(), offset_bytes, data)
    }

    fn read_buffer(&mut self, buffer: Id, offset_bytes: usize, data: &mut [u8]) -> Result<()> {
        self.system.read_buffer(self.objects[buffer].buffer(), offset_bytes, data)
    }

    fn index_bounds(&self, buffer: Id, indices: Range<u32>) -> Option<(u32, u32)> {
        self.objects[buffer].buffer().index_bounds(indices)
    }

    fn copy_buffer(&mut self, destination: Id, source: Id, bytes: Range<usize>) -> Result<()> {
        let [destination, source] = [destination, source].map(|id| self.objects[id].buffer());
        self.commands.copy_buffer(destination, 0, source, bytes)
    }

    fn copy_texels(&mut self, buffer: Id, texture: Id, region: &TextureRegion) -> Result<()> {
        let (buffer, texture) = (self.objects[buffer].buffer(), self.objects[texture].texture());
        self.commands.copy_buffer_from_texture(buffer, 0, texture, region)
    }

    fn copy_texture(&mut self, destination: Id, source: Id, region: &TextureRegion) -> Result<()> {
        let [destination, source] = [destination, source].map(|id| self.objects[id].texture());
        self.commands.copy_texture(
            destination,
            &TextureRegion { array_layer: 0, ..*region },
            source,
            region,
        )
    }

    fn create_buffer_array(&mut self, buffers: &[Id]) -> Result<Id> {
        let buffers: Vec<_> = buffers.iter().map(|&id| self.objects[id].buffer()).collect();
        let array = self.system.create_buffer_array(&buffers)?;
        Ok(self.objects.insert(Object::BufferArray(array)))
    }

    fn create_texture(&mut self, descriptor: &TextureDescriptor) -> Result<Id> {
        // LLGL stores `D32Float` as fixed point. Only the format with stencil has real float depth.
        let is_float_depth = descriptor.format == Format::D32Float;
        let format = if is_float_depth { Format::D32FloatS8X24UInt } else { descriptor.format };
        let texture = self.system.create_texture(&TextureDescriptor { format, ..*descriptor })?;
        if descriptor.texture_type != TextureType::Texture2D && format != Format::BC4UNorm {
            return Ok(self.objects.insert(Object::Texture(texture)));
        }
        // A view binds faster than a texture.
        let mut view = TextureViewDescriptor::new(&texture);
        if format == Format::BC4UNorm {
            view.swizzle = [
                TextureSwizzle::Red,
                TextureSwizzle::Red,
                TextureSwizzle::Red,
                TextureSwizzle::One,
            ];
        }
        Ok(self.objects.insert(Object::View(self.system.create_texture_view(&texture, &view)?)))
    }

    fn create_srgb_view(&mut self, texture: Id) -> Result<Id> {
        let texture = self.objects[texture].texture();
        let mut descriptor = TextureViewDescriptor::new(texture);
        descriptor.format = descriptor.format.as_srgb();
        let view = self.system.create_texture_view(texture, &descriptor)?;
        Ok(self.objects.insert(Object::SrgbView(view)))
    }

    fn write_texture(&mut self, texture: Id, region: &TextureRegion, data: &[u8]) -> Result<()> {
        self.system.write_texture(self.objects[texture].texture(), region, data)
    }

    fn read_texture(&mut self, texture: Id, region: &TextureRegion, data: &mut [u8]) -> Result<()> {
        self.system.read_texture(self.objects[texture].texture(), region, data)
    }

    fn generate_mips(&mut self, texture: Id) -> Result<()> {
        match &self.objects[texture] {
            Object::SrgbView(view) => self.system.generate_view_mips(view),
            other => self.commands.generate_mips(other.texture()),
        }
    }

    fn create_sampler(&mut self, descriptor: &SamplerDescriptor) -> Result<Id> {
        Ok(self.objects.insert(Object::Sampler(self.system.create_sampler(descriptor)?)))
    }

    fn create_program(
        &mut self,
        source: ProgramSource<'_>,
    ) -> Result<(Id, ProgramReflection), ProgramError> {
        let program = ShaderPair::new(&self.system, source)?;
        let reflection = program.reflection().clone();
        Ok((self.objects.insert(Object::Program(program)), reflection))
    }

    fn create_compute_program(
        &mut self,
        source: &str,
    ) -> Result<(Id, ProgramReflection), ProgramError> {
        let program = ComputeProgram::new(&self.system, source)?;
        let reflection = program.linked.reflection().clone();
        Ok((self.objects.insert(Object::Compute(program)), reflection))
    }

    fn create_pipeline(&mut self, program: Id, state: &GraphicsState) -> Result<Id> {
        let pipeline = self.objects[program].program().pipeline(&self.system, state)?;
        Ok(self.objects.insert(Object::Pipeline((pipeline, program))))
    }

    fn create_render_target(&mut self, descriptor: &TargetDescriptor) -> Result<Id> {
        let depth = |id: Id| AttachmentDescriptor::new(self.objects[id].texture(), 0, 0);
        let target = self.system.create_render_target(&RenderTargetDescriptor {
            color_attachments: self.attachments(&descriptor.colors),
            resolve_attachments: self.attachments(&descriptor.resolves),
            depth_stencil_attachment: descriptor.depth_stencil.map(depth),
            screen_origin: match descriptor.bottom_up {
                true => ScreenOrigin::LowerLeft,
                false => ScreenOrigin::UpperLeft,
            },
            ..Default::default()
        })?;
        Ok(self.objects.insert(Object::Target(target)))
    }

    fn create_query(&mut self, query_type: QueryType) -> Result<Id> {
        Ok(self.objects.insert(Object::Query(self.system.create_query_heap(query_type, 1)?)))
    }

    fn release(&mut self, object: Id) {
        self.objects.remove(object);
    }

    fn dispatch(&mut self, dispatch: &Dispatch<'_>) -> Result<()> {
        self.run(dispatch).and(self.unbind())
    }

    fn create_fence(&mut self) -> Result<Id> {
        let fence = self.system.create_fence()?;
        self.queue.submit_fence(&fence)?;
        Ok(self.objects.insert(Object::Fence(fence)))
    }

    fn is_fence_signaled(&mut self, fence: Id) -> Result<bool> {
        self.queue.wait_fence(self.objects[fence].fence(), Duration::ZERO)
    }

    fn set_name(&mut self, object: Id, name: &str) -> Result<()> {
        match &self.objects[object] {
            Object::Buffer(buffer) => buffer.set_debug_name(name),
            Object::Texture(texture) => texture.set_debug_name(name),
            Object::View(view) => view.texture().set_debug_name(name),
            Object::Compute(program) => program.linked.set_debug_name(name),
            other => other.program().linked.set_debug_name(name),
        }
    }

    fn push_debug_group(&mut self, name: &str) -> Result<()> {
        self.commands.push_debug_group(name)
    }

    fn pop_debug_group(&mut self) -> Result<()> {
        self.commands.pop_debug_group()
    }

    fn begin_query(&mut self, query: Id) -> Result<()> {
        self.commands.begin_query(self.objects[query].query(), 0)
    }

    fn end_query(&mut self, query: Id) -> Result<()> {
        self.commands.end_query(self.objects[query].query(), 0)
    }

    fn query_result(&mut self, query: Id, wait: bool) -> Result<Option<u64>> {
        loop {
            match self.queue.query_result(self.objects[query].query(), 0)? {
                None if wait => self.queue.wait_idle()?,
                result => return Ok(result),
            }
        }
    }

    fn begin_pass(&mut self, target: Option<Id>) -> Result<()> {
        self.pass = Some(match target {
            Some(target) => self.commands.begin_render_pass(self.objects[target].target())?,
            None => self.commands.begin_render_pass(&self.swap_chain)?,
        });
        Ok(())
    }

    fn end_pass(&mut self) -> Result<()> {
        (self.pass, self.program, self.vertices) = (None, None, None);
        self.unbind()
    }

    fn clear(&mut self, value: ClearValue) -> Result<()> {
        self.pass()?.clear(value)
    }

    fn set_viewport(&mut self, viewport: Viewport) -> Result<()> {
        self.pass()?.set_viewport(viewport)
    }

    fn set_scissor(&mut self, scissor: Scissor) -> Result<()> {
        self.pass()?.set_scissor(scissor)
    }

    fn set_pipeline(&mut self, pipeline: Id) -> Result<()> {
        let (pipeline, program) = self.objects[pipeline].pipeline();
        if self.program.replace(*program) != Some(*program) {
            self.samplers = Default::default();
            self.first_block = program::texture_binding(pipeline.reflection().textures.len());
        }
        self.commands.set_pipeline_state(pipeline)
    }

    fn set_stencil_reference(&mut self, reference: u8) -> Result<()> {
        self.commands.set_stencil_reference(reference)
    }

    fn set_blend_factor(&mut self, factor: [f32; 4]) -> Result<()> {
        self.commands.set_blend_factor(factor)
    }

    fn set_uniform(&mut self, index: usize, words: &[u32]) -> Result<()> {
        self.commands.set_uniforms(index as u32, words)
    }

    fn set_constant_buffer(&mut self, index: usize, buffer: Id) -> Result<()> {
        self.commands.set_resource(self.first_block + index as u32, self.objects[buffer].buffer())
    }

    fn set_texture(&mut self, index: usize, texture: Id, sampler: Id) -> Result<()> {
        let binding = program::texture_binding(index);
        match &self.objects[texture] {
            Object::View(view) | Object::SrgbView(view) => {
                self.commands.set_resource(binding, view)?
            }
            other => self.commands.set_resource(binding, other.texture())?,
        }
        if self.samplers[index].replace(sampler) == Some(sampler) {
            return Ok(());
        }
        self.commands.set_resource(binding + 1, self.objects[sampler].sampler())
    }

    fn draw(&mut self, draw: &Draw) -> Result<()> {
        let is_bound = self.vertices.take() == Some(draw.vertices);
        let pass = self.pass()?;
        match &self.objects[draw.vertices] {
            _ if is_bound => {}
            Object::BufferArray(array) => pass.set_vertex_buffer_array(array)?,
            buffer => pass.set_vertex_buffer(buffer.buffer())?,
        }
        self.vertices = Some(draw.vertices);
        let pass = self.pass()?;
        let Some((indices, vertex_offset)) = draw.indices else {
            return pass.draw(draw.range.clone(), draw.instances.clone());
        };
        pass.set_index_buffer(self.objects[indices].buffer())?;
        pass.draw_indexed(draw.range.clone(), vertex_offset, draw.instances.clone())
    }

    #[allow(unsafe_code)]
    fn multi_draw(&mut self, draws: &MultiDraw) -> Result<()> {
        self.vertices = None;
        let (pass, commands) = (self.pass()?, self.objects[draws.commands].buffer());
        pass.set_vertex_buffer_array(self.objects[draws.vertices].buffer_array())?;
        pass.set_index_buffer(self.objects[draws.indices].buffer())?;
        let offset_bytes = draws.range.start as usize * size_of::<DrawCommand>();
        // SAFETY: the binding cannot check commands that the GPU reads. By the driver's contract each refers to the
        // indices of one pooled mesh, which were checked against its vertices when they were written, and to
        // instances that were streamed with it.
        unsafe { pass.draw_indexed_indirect(commands, offset_bytes, draws.range.len() as u32, 0) }
    }

    fn wants_prefetch(&self) -> bool {
        true
    }

    fn prefetch(&self, draw: &Draw) {
        for id in std::iter::once(draw.vertices).chain(draw.indices.map(|(id, _)| id)) {
            if let Object::Buffer(buffer) = &self.objects[id] {
                buffer.prefetch();
            }
        }
    }

    fn read_back_buffer(&mut self, data: &mut [u8]) -> Result<()> {
        let Extent2D { width, height } = self.swap_chain.resolution();
        let mut descriptor =
            TextureDescriptor::new(TextureType::Texture2D, Format::RGBA8UNorm, [width, height, 1]);
        descriptor.no_initial_data = true;
        let capture = match self.capture.take().filter(|old| *old.descriptor() == descriptor) {
            Some(capture) => capture,
            None => self.system.create_texture(&descriptor)?,
        };
        let region = descriptor.region(0, 0);
        self.pass()?.copy_texture_from_framebuffer(&capture, &region, [0, 0])?;
        self.system.read_texture(self.capture.insert(capture), &region, data)
    }

    fn copy_back_buffer(&mut self, texture: Id, region: &TextureRegion) -> Result<bool> {
        let (texture, [x, y, _]) = (self.objects[texture].texture(), region.offset);
        if texture.descriptor().format.is_depth() {
            return self.pass()?.copy_depth_from_framebuffer(texture, region).map(|()| true);
        }
        self.pass()?.copy_texture_from_framebuffer(texture, region, [x, y]).map(|()| false)
    }

    fn present(&mut self) -> Result<()> {
        self.swap_chain.present()
    }

    fn resize(&mut self, size: Extent2D) -> Result<()> {
        self.swap_chain.resize_buffers(size)
    }

    fn set_vsync(&mut self, enabled: bool) -> bool {
        // This fails if the window has been destroyed, which the next pass reports.
        let asked = self.swap_chain.set_vsync_interval(enabled.into()).is_ok();
        asked && self.swap_chain.vsync_interval().is_some_and(|interval| interval > 0)
    }
}
