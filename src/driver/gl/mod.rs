//! The built-in driver: glow on our own context. It sets the same OpenGL state as LLGL, so both draw alike.
//!
//! Its context is current for as long as it lives: no other context of ours can be made meanwhile,
//! and the driver cannot leave its thread.

mod buffer;
mod compute;
mod conv;
mod draw;
mod objects;
mod program;
mod state;
mod target;
mod texture;

use std::ops::Range;

use glow::HasContext;

use self::buffer::Buffer;
use self::objects::{Object, Pipeline, Query};
use self::program::GlProgram;
use self::target::Target;
use self::texture::Texture;
use super::slab::Slab;
use super::{
    Attachment, Dispatch, Draw, Driver, DriverInfo, Id, MAX_TEXTURE_SLOTS, MultiDraw, ProgramError,
    ProgramSource, TargetDescriptor,
};
use crate::descriptor::{
    BufferUsage, ClearValue, Extent2D, Format, GraphicsState, ProgramReflection, QueryType,
    SamplerDescriptor, Scissor, TextureDescriptor, TextureRegion, Viewport,
};
use crate::error::{Result, error};
use crate::platform::GlContext;

pub(crate) struct GlDriver {
    info: DriverInfo,
    objects: Slab<Object>,
    applied: state::StateCache,
    bound: Bound,
    /// The open pass's target; `None` is the window.
    target: Option<Target>,
    topology: u32,
    context: GlContext,
}

/// The current bindings, to skip redundant binds.
#[derive(Default)]
struct Bound {
    program: Option<Id>,
    vertices: Option<Id>,
    indices: Option<Id>,
    commands: Option<Id>,
    textures: [Option<(Id, Id)>; MAX_TEXTURE_SLOTS],
}

fn created<T>(name: Result<T, String>) -> Result<T> {
    name.map_err(|text| error!(Driver, "OpenGL failed to create an object: {text}"))
}

impl GlDriver {
    pub fn new(context: GlContext) -> Self {
        let gl = &context.gl;
        // SAFETY: the context is current, and the calls take no pointer.
        unsafe {
            gl.api.pixel_store_i32(glow::PACK_ALIGNMENT, 1);
            gl.api.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            gl.api.active_texture(glow::TEXTURE0 + MAX_TEXTURE_SLOTS as u32);
        }
        let anisotropic = gl.has_extension("GL_EXT_texture_filter_anisotropic");
        let info = DriverInfo {
            device_name: gl.adapter_name.clone(),
            max_2d_texture_size: gl.integer(glow::MAX_TEXTURE_SIZE),
            max_3d_texture_size: gl.integer(glow::MAX_3D_TEXTURE_SIZE),
            max_cube_texture_size: gl.integer(glow::MAX_CUBE_MAP_TEXTURE_SIZE),
            max_color_attachments: gl.integer(glow::MAX_DRAW_BUFFERS),
            max_anisotropy: if anisotropic {
                gl.integer(glow::MAX_TEXTURE_MAX_ANISOTROPY)
            } else {
                1
            },
            max_storage_block_bytes: gl.max_storage_block_bytes(),
            has_compressed_formats: gl.supports(Format::BC1UNorm),
        };
        let (objects, applied, bound) = (Slab::new(), Default::default(), Default::default());
        Self { info, objects, applied, bound, target: None, topology: 0, context }
    }

    /// Registers a new object, or deletes it if OpenGL reported an error while creating it.
    fn keep(&mut self, object: Object, action: &str) -> Result<Id> {
        // Creating a vertex array binds it.
        self.bound.vertices = None;
        match self.context.gl.check(action) {
            Ok(()) => Ok(self.objects.insert(object)),
            Err(error) => {
                object.delete(&self.context.gl);
                Err(error)
            }
        }
    }

    fn keep_program(
        &mut self,
        (program, reflection): (GlProgram, ProgramReflection),
    ) -> Result<(Id, ProgramReflection), ProgramError> {
        let id = self.keep(Object::Program(program), "linking a program");
        Ok((id.map_err(ProgramError::Other)?, reflection))
    }

    fn use_program(&mut self, program: Id) {
        if self.bound.program.replace(program) != Some(program) {
            // SAFETY: the context is current, and the call takes no pointer.
            unsafe { self.context.gl.api.use_program(Some(self.objects[program].program().name)) };
        }
    }

    fn size(&self) -> Extent2D {
        let window = || self.context.window().expect("a device with no window draws off screen");
        self.target.map_or_else(|| window().size(), |target| target.size)
    }

    /// Sets the back buffer's alpha to 1.
    fn make_window_opaque(&mut self) -> Result<()> {
        self.begin_pass(None)?;
        self.applied.enable_all_writes(&self.context.gl);
        let api = &self.context.gl.api;
        // SAFETY: the context is current, and the calls take no pointer.
        unsafe {
            api.color_mask(false, false, false, true);
            api.clear_color(0.0, 0.0, 0.0, 1.0);
            api.clear(glow::COLOR_BUFFER_BIT);
            api.color_mask(true, true, true, true);
        }
        self.context.gl.after_clear();
        self.end_pass()
    }

    /// Whether the target stores its top row first. OpenGL stores a window's bottom row first.
    fn is_upright(&self) -> bool {
        self.target.is_some_and(|target| !target.bottom_up)
    }

    fn first_row(&self, top: f32, height: f32) -> f32 {
        if self.is_upright() { top } else { self.size().height as f32 - top - height }
    }
}

impl Drop for GlDriver {
    /// Destroying the context would free every object too, but Mesa then frees a running query
    /// while its threads still write to it. Deleting a query ends it first.
    fn drop(&mut self) {
        let objects = std::mem::replace(&mut self.objects, Slab::new());
        objects.into_objects().for_each(|object| object.delete(&self.context.gl));
    }
}

impl Driver for GlDriver {
    fn info(&self) -> &DriverInfo {
        &self.info
    }

    fn sample_counts(&self, format: Format) -> Vec<u32> {
        self.context.gl.sample_counts(format)
    }

    fn live_objects(&self) -> usize {
        self.objects.len()
    }

    fn create_buffer(&mut self, usage: BufferUsage, data: &[u8]) -> Result<Id> {
        let buffer = Buffer::new(&self.context.gl, usage, data, glow::DYNAMIC_STORAGE_BIT)?;
        self.keep(Object::Buffer(buffer), "creating a buffer")
    }

    fn create_readback_buffer(&mut self, data: &[u8]) -> Result<Id> {
        let flags = glow::MAP_READ_BIT | glow::CLIENT_STORAGE_BIT;
        let buffer = Buffer::new(&self.context.gl, BufferUsage::Storage, data, flags)?;
        self.keep(Object::Buffer(buffer), "creating a buffer")
    }

    fn write_buffer(&mut self, buffer: Id, offset_bytes: usize, data: &[u8]) -> Result<()> {
        self.objects[buffer].buffer().write(&self.context.gl, offset_bytes, data);
        Ok(())
    }

    fn read_buffer(&mut self, buffer: Id, offset_bytes: usize, data: &mut [u8]) -> Result<()> {
        self.objects[buffer].buffer().read(&self.context.gl, offset_bytes, data);
        self.context.gl.check("reading a buffer")
    }

    fn index_bounds(&self, buffer: Id, indices: Range<u32>) -> Option<(u32, u32)> {
        self.objects[buffer].buffer().shadow.as_ref()?.borrow().bounds(indices)
    }

    fn copy_buffer(&mut self, destination: Id, source: Id, bytes: Range<usize>) -> Result<()> {
        let source = self.objects[source].buffer();
        self.objects[destination].buffer().copy_from(&self.context.gl, source, bytes);
        Ok(())
    }

    fn copy_texels(&mut self, buffer: Id, texture: Id, region: &TextureRegion) -> Result<()> {
        let buffer = self.objects[buffer].buffer().name;
        self.objects[texture].texture().copy_into(&self.context.gl, region, buffer);
        Ok(())
    }

    fn copy_texture(&mut self, destination: Id, source: Id, region: &TextureRegion) -> Result<()> {
        let source = self.objects[source].texture();
        self.objects[destination].texture().copy_from(&self.context.gl, source, region);
        Ok(())
    }

    fn create_buffer_array(&mut self, buffers: &[Id]) -> Result<Id> {
        let buffers = buffers.iter().map(|&id| self.objects[id].buffer());
        let streams: Vec<_> =
            buffers.filter_map(|b| Some((b.name, b.usage.vertex_format()?))).collect();
        let array = buffer::vertex_array(&self.context.gl, &streams)?;
        self.keep(Object::BufferArray(array), "creating a buffer array")
    }

    fn create_texture(&mut self, descriptor: &TextureDescriptor) -> Result<Id> {
        let id = self.keep(
            Object::Texture(Texture::new(&self.context.gl, descriptor)?),
            "creating a texture",
        )?;
        if !descriptor.no_initial_data {
            let zeroed =
                descriptor.write_zeros(|region, zeros| self.write_texture(id, region, zeros));
            zeroed.inspect_err(|_| self.release(id))?;
        }
        Ok(id)
    }

    fn create_srgb_view(&mut self, texture: Id) -> Result<Id> {
        let view = self.objects[texture].texture().srgb_view(&self.context.gl)?;
        self.keep(Object::Texture(view), "creating a texture view")
    }

    fn write_texture(&mut self, texture: Id, region: &TextureRegion, data: &[u8]) -> Result<()> {
        self.objects[texture].texture().write(&self.context.gl, region, data);
        self.context.gl.check("writing a texture")
    }

    fn read_texture(&mut self, texture: Id, region: &TextureRegion, data: &mut [u8]) -> Result<()> {
        self.objects[texture].texture().read(&self.context.gl, region, data);
        self.context.gl.check("reading a texture")
    }

    fn generate_mips(&mut self, texture: Id) -> Result<()> {
        // SAFETY: the context is current, and the call takes no pointer.
        unsafe {
            self.context.gl.api.generate_texture_mipmap(self.objects[texture].texture().name)
        };
        Ok(())
    }

    fn create_sampler(&mut self, descriptor: &SamplerDescriptor) -> Result<Id> {
        self.keep(
            Object::Sampler(texture::sampler(&self.context.gl, descriptor)?),
            "creating a sampler",
        )
    }

    fn create_program(
        &mut self,
        source: ProgramSource<'_>,
    ) -> Result<(Id, ProgramReflection), ProgramError> {
        self.keep_program(GlProgram::new(&self.context.gl, source)?)
    }

    fn create_compute_program(
        &mut self,
        source: &str,
    ) -> Result<(Id, ProgramReflection), ProgramError> {
        self.keep_program(GlProgram::compute(&self.context.gl, source)?)
    }

    fn create_pipeline(&mut self, program: Id, state: &GraphicsState) -> Result<Id> {
        Ok(self.objects.insert(Object::Pipeline(Box::new(Pipeline::new(program, state)))))
    }

    fn create_render_target(&mut self, descriptor: &TargetDescriptor) -> Result<Id> {
        let image = |a: &Attachment| (self.objects[a.texture].texture(), a.array_layer);
        let colors: Vec<_> = descriptor.colors.iter().map(image).collect();
        let resolves: Vec<_> = descriptor.resolves.iter().map(image).collect();
        let depth = descriptor.depth_stencil.map(|id| self.objects[id].texture());
        let target = Target::new(&self.context.gl, descriptor, &colors, &resolves, depth)?;
        self.keep(Object::Target(target), "creating a render target")
    }

    fn create_query(&mut self, query_type: QueryType) -> Result<Id> {
        // SAFETY: the context is current, and the call takes no pointer of ours.
        let name = created(unsafe { self.context.gl.api.create_query() })?;
        let target = conv::query_target(query_type);
        self.keep(Object::Query(Query { name, target }), "creating a query")
    }

    fn release(&mut self, object: Id) {
        self.objects.remove(object).delete(&self.context.gl);
        self.bound = Bound::default();
    }

    fn dispatch(&mut self, dispatch: &Dispatch<'_>) -> Result<()> {
        self.run(dispatch)
    }

    fn create_fence(&mut self) -> Result<Id> {
        // SAFETY: the context is current, and the call takes no pointer.
        let fence = unsafe { self.context.gl.api.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0) };
        self.keep(Object::Fence(created(fence)?), "creating a fence")
    }

    fn is_fence_signaled(&mut self, fence: Id) -> Result<bool> {
        let (fence, flush) = (*self.objects[fence].fence(), glow::SYNC_FLUSH_COMMANDS_BIT);
        // SAFETY: the context is current, and the fence is alive.
        Ok(unsafe { self.context.gl.api.client_wait_sync(fence, flush, 0) }
            != glow::TIMEOUT_EXPIRED)
    }

    fn set_name(&mut self, object: Id, name: &str) -> Result<()> {
        self.objects[object].label(&self.context.gl, name);
        Ok(())
    }

    fn push_debug_group(&mut self, name: &str) -> Result<()> {
        // SAFETY: the context is current, and OpenGL is told the length of `name`.
        unsafe { self.context.gl.api.push_debug_group(glow::DEBUG_SOURCE_APPLICATION, 0, name) };
        Ok(())
    }

    fn pop_debug_group(&mut self) -> Result<()> {
        // SAFETY: the context is current, and the call takes no pointer.
        unsafe { self.context.gl.api.pop_debug_group() };
        Ok(())
    }

    fn begin_query(&mut self, query: Id) -> Result<()> {
        let query = self.objects[query].query();
        // SAFETY: the context is current, and the call takes no pointer.
        unsafe { self.context.gl.api.begin_query(query.target, query.name) };
        Ok(())
    }

    fn end_query(&mut self, query: Id) -> Result<()> {
        // SAFETY: the context is current, and the call takes no pointer.
        unsafe { self.context.gl.api.end_query(self.objects[query].query().target) };
        Ok(())
    }

    fn query_result(&mut self, query: Id, wait: bool) -> Result<Option<u64>> {
        let (api, name) = (&self.context.gl.api, self.objects[query].query().name);
        // SAFETY: the context is current, and no query buffer is bound, so glow's own variable
        // receives the value.
        Ok(unsafe {
            let ready =
                wait || api.get_query_parameter_u32(name, glow::QUERY_RESULT_AVAILABLE) != 0;
            ready.then(|| api.get_query_parameter_u64(name, glow::QUERY_RESULT))
        })
    }

    fn begin_pass(&mut self, target: Option<Id>) -> Result<()> {
        self.context.window().map_or(Ok(()), |window| window.prepare_to_draw())?;
        self.target = target.map(|id| *self.objects[id].target());
        let framebuffer = self.target.map(|target| target.framebuffer);
        // SAFETY: the context is current, and the call takes no pointer.
        unsafe { self.context.gl.api.bind_framebuffer(glow::DRAW_FRAMEBUFFER, framebuffer) };
        self.context.gl.settle_window_size();
        self.context.gl.set_clip_control(self.is_upright(), true);
        let Extent2D { width, height } = self.size();
        self.set_viewport(Viewport::new(0.0, 0.0, width as f32, height as f32))?;
        self.set_scissor(Scissor { x: 0, y: 0, width: width as u16, height: height as u16 })
    }

    fn end_pass(&mut self) -> Result<()> {
        if let Some(target) = self.target.take().filter(|target| target.resolve.is_some()) {
            self.applied.enable_all_writes(&self.context.gl);
            target.resolve(&self.context.gl);
        }
        Ok(())
    }

    fn clear(&mut self, value: ClearValue) -> Result<()> {
        self.applied.enable_all_writes(&self.context.gl);
        let api = &self.context.gl.api;
        let mut buffers = 0;
        // SAFETY: the context is current, and the calls take no pointer.
        unsafe {
            if let Some([r, g, b, a]) = value.color {
                api.clear_color(r, g, b, a);
                buffers |= glow::COLOR_BUFFER_BIT;
            }
            if let Some(depth) = value.depth {
                api.clear_depth_f32(depth);
                buffers |= glow::DEPTH_BUFFER_BIT;
            }
            if let Some(stencil) = value.stencil {
                api.clear_stencil(stencil.into());
                buffers |= glow::STENCIL_BUFFER_BIT;
            }
            api.clear(buffers);
        }
        self.context.gl.after_clear();
        Ok(())
    }

    fn set_viewport(&mut self, viewport: Viewport) -> Result<()> {
        let Viewport { x, y, width, height, min_depth, max_depth } = viewport;
        // SAFETY: the context is current, and the slice holds the one viewport that is counted.
        unsafe {
            self.context.gl.api.viewport_f32_slice(
                0,
                1,
                &[[x, self.first_row(y, height), width, height]],
            );
            self.context.gl.api.depth_range_f32(min_depth, max_depth);
        }
        Ok(())
    }

    fn set_scissor(&mut self, Scissor { x, y, width, height }: Scissor) -> Result<()> {
        let y = self.first_row(y.into(), height.into()) as i32;
        // SAFETY: the context is current, and the call takes no pointer.
        unsafe { self.context.gl.api.scissor(x.into(), y, width.into(), height.into()) };
        Ok(())
    }

    fn set_pipeline(&mut self, pipeline: Id) -> Result<()> {
        self.use_program(self.objects[pipeline].pipeline().program);
        let pipeline = self.objects[pipeline].pipeline();
        self.applied.apply(&self.context.gl, pipeline);
        self.topology = conv::topology(pipeline.state.primitive_topology);
        Ok(())
    }

    fn set_stencil_reference(&mut self, reference: u8) -> Result<()> {
        self.applied.set_stencil_reference(&self.context.gl, reference);
        Ok(())
    }

    fn set_blend_factor(&mut self, [r, g, b, a]: [f32; 4]) -> Result<()> {
        // SAFETY: the context is current, and the call takes no pointer.
        unsafe { self.context.gl.api.blend_color(r, g, b, a) };
        Ok(())
    }

    fn set_uniform(&mut self, index: usize, words: &[u32]) -> Result<()> {
        let program = self.bound.program.expect("a pipeline is set before its uniforms");
        self.objects[program].program().set_uniform(&self.context.gl, index, words);
        Ok(())
    }

    fn set_constant_buffer(&mut self, index: usize, buffer: Id) -> Result<()> {
        let name = self.objects[buffer].buffer().name;
        // SAFETY: the context is current, and the call takes no pointer.
        unsafe {
            self.context.gl.api.bind_buffer_base(glow::UNIFORM_BUFFER, index as u32, Some(name))
        };
        Ok(())
    }

    fn set_texture(&mut self, index: usize, texture: Id, sampler: Id) -> Result<()> {
        let (old_texture, old_sampler) =
            self.bound.textures[index].replace((texture, sampler)).unzip();
        let (api, unit) = (&self.context.gl.api, index as u32);
        // SAFETY: the context is current, and the calls take no pointer.
        unsafe {
            if old_texture != Some(texture) {
                api.bind_texture_unit(unit, Some(self.objects[texture].texture().name));
            }
            if old_sampler != Some(sampler) {
                api.bind_sampler(unit, Some(*self.objects[sampler].sampler()));
            }
        }
        Ok(())
    }

    fn draw(&mut self, draw: &Draw) -> Result<()> {
        self.draw_one(draw);
        Ok(())
    }

    fn multi_draw(&mut self, draws: &MultiDraw) -> Result<()> {
        self.draw_many(draws);
        Ok(())
    }

    fn read_back_buffer(&mut self, data: &mut [u8]) -> Result<()> {
        self.applied.enable_all_writes(&self.context.gl);
        target::read_back_buffer(&self.context.gl, self.size(), data)
    }

    fn copy_back_buffer(&mut self, texture: Id, region: &TextureRegion) -> Result<bool> {
        self.applied.enable_all_writes(&self.context.gl);
        let texture = self.objects[texture].texture();
        self.context.gl.copy_window(texture.name, texture.descriptor.extent[1], region);
        Ok(true)
    }

    fn present(&mut self) -> Result<()> {
        if self.context.window().is_some_and(|window| window.is_blended_with_desktop()) {
            self.make_window_opaque()?;
        }
        match self.context.window_mut() {
            Some(window) => window.swap_buffers()?,
            None => self.context.gl.flush(),
        }
        if self.context.gl.detach_index_buffers() {
            self.bound.indices = None;
        }
        Ok(())
    }

    fn resize(&mut self, size: Extent2D) -> Result<()> {
        self.context.window_mut().expect("a device with no window draws off screen").resize(size)
    }

    fn set_vsync(&mut self, enabled: bool) -> bool {
        self.context.window_mut().is_some_and(|window| window.set_vsync(enabled))
    }
}
