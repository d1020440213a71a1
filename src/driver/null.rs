//! The driver that accepts everything and draws nothing.

use std::any::Any;
use std::ops::Range;

use super::slab::Slab;
use super::{
    Dispatch, Draw, Driver, DriverInfo, Id, MultiDraw, ProgramError, ProgramSource,
    TargetDescriptor,
};
use crate::descriptor::{
    BufferUsage, ClearValue, Extent2D, Format, GraphicsState, IndexShadow, ProgramReflection,
    QueryType, SamplerDescriptor, Scissor, TextureDescriptor, TextureRegion, Viewport,
};
use crate::error::Result;

/// Every readback and query returns zeros, and every program has an empty interface.
pub(crate) struct NullDriver {
    info: DriverInfo,
    /// Index buffers keep their values, because draws are checked against those.
    objects: Slab<Option<IndexShadow>>,
    _held: Box<dyn Any>,
}

impl NullDriver {
    /// `held` is kept alive with the driver: the process's `Claim`, or LLGL's Null render system.
    pub fn new(held: impl Any) -> Self {
        let info = DriverInfo {
            device_name: "none".to_owned(),
            max_2d_texture_size: 16384,
            max_3d_texture_size: 2048,
            max_cube_texture_size: 16384,
            max_color_attachments: 8,
            max_anisotropy: 16,
            max_storage_block_bytes: u64::MAX,
            has_compressed_formats: true,
        };
        Self { info, objects: Slab::new(), _held: Box::new(held) }
    }
}

/// Implements calls that only succeed.
macro_rules! accept {
    ($($name:ident($($argument:ty),*);)+) => {
        $(fn $name(&mut self, $(_: $argument),*) -> Result<()> {
            Ok(())
        })+
    };
}

/// Implements calls that only allocate an id.
macro_rules! create {
    ($($name:ident($($argument:ty),*);)+) => {
        $(fn $name(&mut self, $(_: $argument),*) -> Result<Id> {
            Ok(self.objects.insert(None))
        })+
    };
}

impl Driver for NullDriver {
    fn info(&self) -> &DriverInfo {
        &self.info
    }

    fn sample_counts(&self, _: Format) -> Vec<u32> {
        Vec::new()
    }

    fn live_objects(&self) -> usize {
        self.objects.len()
    }

    create! {
        create_readback_buffer(&[u8]);
        create_buffer_array(&[Id]);
        create_texture(&TextureDescriptor);
        create_srgb_view(Id);
        create_sampler(&SamplerDescriptor);
        create_pipeline(Id, &GraphicsState);
        create_render_target(&TargetDescriptor);
        create_query(QueryType);
        create_fence();
    }

    // `graphics` zeroes what it reads into.
    accept! {
        read_buffer(Id, usize, &mut [u8]);
        copy_buffer(Id, Id, Range<usize>);
        write_texture(Id, &TextureRegion, &[u8]);
        read_texture(Id, &TextureRegion, &mut [u8]);
        generate_mips(Id);
        copy_texels(Id, Id, &TextureRegion);
        copy_texture(Id, Id, &TextureRegion);
        dispatch(&Dispatch<'_>);
        set_name(Id, &str);
        push_debug_group(&str);
        pop_debug_group();
        begin_query(Id);
        end_query(Id);
        begin_pass(Option<Id>);
        end_pass();
        clear(ClearValue);
        set_viewport(Viewport);
        set_scissor(Scissor);
        set_pipeline(Id);
        set_stencil_reference(u8);
        set_blend_factor([f32; 4]);
        set_uniform(usize, &[u32]);
        set_constant_buffer(usize, Id);
        set_texture(usize, Id, Id);
        draw(&Draw);
        multi_draw(&MultiDraw);
        read_back_buffer(&mut [u8]);
        present();
        resize(Extent2D);
    }

    fn copy_back_buffer(&mut self, _: Id, _: &TextureRegion) -> Result<bool> {
        Ok(false)
    }

    fn create_buffer(&mut self, usage: BufferUsage, data: &[u8]) -> Result<Id> {
        Ok(self.objects.insert(IndexShadow::of(&usage, data)?))
    }

    fn write_buffer(&mut self, buffer: Id, offset_bytes: usize, data: &[u8]) -> Result<()> {
        if let Some(shadow) = &mut self.objects[buffer] {
            shadow.write(offset_bytes, data);
        }
        Ok(())
    }

    fn index_bounds(&self, buffer: Id, indices: Range<u32>) -> Option<(u32, u32)> {
        self.objects[buffer].as_ref()?.bounds(indices)
    }

    fn create_program(
        &mut self,
        _: ProgramSource<'_>,
    ) -> Result<(Id, ProgramReflection), ProgramError> {
        Ok((self.objects.insert(None), ProgramReflection::default()))
    }

    fn create_compute_program(&mut self, _: &str) -> Result<(Id, ProgramReflection), ProgramError> {
        let reflection = ProgramReflection { work_group_size: [1; 3], ..Default::default() };
        Ok((self.objects.insert(None), reflection))
    }

    fn is_fence_signaled(&mut self, _: Id) -> Result<bool> {
        Ok(true)
    }

    fn release(&mut self, object: Id) {
        self.objects.remove(object);
    }

    fn query_result(&mut self, _: Id, _: bool) -> Result<Option<u64>> {
        Ok(Some(0))
    }

    fn set_vsync(&mut self, _: bool) -> bool {
        false
    }
}
